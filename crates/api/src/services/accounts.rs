//! Local accounts: their passwords, API keys and rights.

use fairway_manifest::{Value, object};

use super::{empty, token_record};
use crate::{
    bootstrap::{edit_own_secret, hash_password},
    call::Call,
    error::{Code, Result},
    sessions::{self, Account, key_of, stored_json},
};

pub(crate) async fn can_i(call: Call) -> Result<Value> {
    Ok(
        object! { "value": if call.may(["resource", "action", "subresource"].map(|key| call.text(key))) { "yes" } else { "no" } },
    )
}

/// The account that the request names, or else the caller's own. Another's needs the right.
fn named(call: &Call, action: &str) -> Result<Account> {
    let name = if call.text("name").is_empty() { call.user() } else { call.text("name") };
    if name != call.user() {
        call.require(["accounts", action, name])?;
    }
    sessions::account(call.workspace(), name)?
        .ok_or_else(|| Code::NotFound.says(format!("account '{name}' does not exist")))
}

fn shown(account: &Account) -> Value {
    let token = |record: &Value| {
        object! { "id": record.field("id"), "issuedAt": record.field("iat"), "expiresAt": record.field("exp") }
            .compact()
    };
    let (capabilities, tokens) = (
        Value::array(account.capabilities.iter().map(String::as_str)),
        Value::array(account.tokens().items().iter().map(token)),
    );
    object! { "name": account.name.as_str(), "enabled": account.is_enabled, "capabilities": capabilities, "tokens": tokens }.compact()
}

pub(crate) async fn list(call: Call) -> Result<Value> {
    let is_visible = |account: &&Account| account.name == call.user() || call.may(["accounts", "get", &account.name]);
    Ok(object! { "items": Value::array(sessions::accounts(call.workspace())?.iter().filter(is_visible).map(shown)) })
}

pub(crate) async fn get(call: Call) -> Result<Value> {
    named(&call, "get").map(|account| shown(&account))
}

/// The caller proves their own password, whose ever is changed.
pub(crate) async fn update_password(call: Call) -> Result<Value> {
    let (account, caller, password) =
        (named(&call, "update")?, sessions::account(call.workspace(), call.user())?, call.text("newPassword"));
    Code::InvalidArgument.unless(
        password.chars().count() >= 8 && password.len() <= 72,
        "a password has at least 8 characters and at most 72 bytes",
    )?;
    let fits = call
        .api
        .throttle
        .verify(call.user(), call.text("currentPassword"), caller.as_ref().and_then(Account::password_hash))
        .await?;
    Code::InvalidArgument.unless(fits, "current password does not match")?;
    let changes = [("password", hash_password(password)?.into()), ("passwordMtime", fairway_cluster::now())];
    let changes = Value::object(changes.map(|(key, value)| (key_of(&account.name, key), value)));
    edit_own_secret(call.workspace(), |_| Ok(changes.clone())).await.map(|()| empty())
}

async fn edit_tokens(call: &Call, account: &Account, change: impl Fn(&[Value]) -> Result<Value>) -> Result<()> {
    let key = key_of(&account.name, "tokens");
    edit_own_secret(call.workspace(), |stored| {
        Ok(Value::object([(key.as_str(), change(stored_json(stored, &key).items())?)]))
    })
    .await
}

pub(crate) async fn create_token(call: Call) -> Result<Value> {
    let (account, record) = (named(&call, "update")?, token_record(&call)?);
    Code::InvalidArgument
        .unless(account.can("apiKey"), format!("account '{}' does not have apiKey capability", account.name))?;
    edit_tokens(&call, &account, |tokens| {
        Code::AlreadyExists.unless(
            tokens.iter().all(|token| token.field("id") != record.field("id")),
            "the account already has a token with this id",
        )?;
        Ok(Value::array(tokens.iter().chain([&record])))
    })
    .await?;
    Ok(
        object! { "token": sessions::sign(call.workspace(), &format!("{}:apiKey", account.name), &record, Some(account.password_mark()))? },
    )
}

pub(crate) async fn delete_token(call: Call) -> Result<Value> {
    let is_meant = |token: &&Value| token.field("id").text() == call.text("id");
    edit_tokens(&call, &named(&call, "update")?, |tokens| {
        Code::NotFound.unless(tokens.iter().any(|token| is_meant(&token)), "the account has no token with this id")?;
        Ok(Value::array(tokens.iter().filter(|token| !is_meant(token))))
    })
    .await?;
    Ok(empty())
}

//! Every method: its gRPC name, its messages, its REST route and its handler. Any other answers Unimplemented.

use fairway_manifest::Value;
use futures::{FutureExt, TryFutureExt, future::BoxFuture, stream::BoxStream};

use crate::{
    call::Call,
    error::Result,
    services::{accounts, applications, clusters, operations, projects, repositories, session, views, watch},
};

/// The only methods that need no session.
const OPEN: [&str; 5] = [
    "version.VersionService/Version",
    "cluster.SettingsService/Get",
    "session.SessionService/Create",
    "session.SessionService/Delete",
    "session.SessionService/GetUserInfo",
];

pub(crate) enum Reply {
    One(Value),
    Stream(BoxStream<'static, Result<Value>>),
}

pub(crate) struct Method {
    pub(crate) name: &'static str,
    pub(crate) request: &'static str,
    pub(crate) reply: &'static str,
    /// The verb, the path with `{field}` in it, and the field that the body is: `*` for the whole request.
    pub(crate) route: &'static str,
    pub(crate) handle: fn(Call) -> BoxFuture<'static, Result<Reply>>,
}

impl Method {
    pub(crate) fn is_open(&self) -> bool {
        OPEN.contains(&self.name)
    }
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self::One(value)
    }
}

macro_rules! methods {
    ($($service:literal { $($name:ident($request:ident) -> $reply:ident, $route:literal, $handler:path;)* })*) => {
        pub(crate) const METHODS: &[Method] = &[$($(Method {
            name: concat!($service, "/", stringify!($name)),
            request: stringify!($request),
            reply: stringify!($reply),
            route: $route,
            handle: |call| $handler(call).map_ok(Reply::from).boxed(),
        },)*)*];
    };
}

methods! {
    "version.VersionService" {
        Version(Empty) -> Version, "GET /api/version", session::version;
    }
    "cluster.SettingsService" {
        Get(Empty) -> Settings, "GET /api/v1/settings", session::settings;
    }
    "session.SessionService" {
        Create(Login) -> Token, "POST /api/v1/session *", session::log_in;
        Delete(Empty) -> Token, "DELETE /api/v1/session", session::log_out;
        GetUserInfo(Empty) -> UserInfo, "GET /api/v1/session/userinfo", session::user_info;
    }
    "account.AccountService" {
        CanI(Question) -> Answer, "GET /api/v1/account/can-i/{resource}/{action}/{subresource=**}", accounts::can_i;
        UpdatePassword(PasswordChange) -> Empty, "PUT /api/v1/account/password *", accounts::update_password;
        ListAccounts(Empty) -> Accounts, "GET /api/v1/account", accounts::list;
        GetAccount(Named) -> Account, "GET /api/v1/account/{name}", accounts::get;
        CreateToken(TokenCreation) -> Token, "POST /api/v1/account/{name}/token *", accounts::create_token;
        DeleteToken(TokenDeletion) -> Empty, "DELETE /api/v1/account/{name}/token/{id}", accounts::delete_token;
    }
    "application.ApplicationService" {
        List(ApplicationQuery) -> ApplicationList, "GET /api/v1/applications", applications::list;
        Get(ApplicationQuery) -> Application, "GET /api/v1/applications/{name}", applications::get;
        Watch(ApplicationQuery) -> ApplicationWatchEvent, "GET /api/v1/stream/applications", watch::applications;
        Create(ApplicationCreation) -> Application, "POST /api/v1/applications application", applications::create;
        Update(ApplicationUpdate) -> Application, "PUT /api/v1/applications/{application.metadata.name} application", applications::update;
        UpdateSpec(SpecUpdate) -> ApplicationSpec, "PUT /api/v1/applications/{name}/spec spec", applications::update_spec;
        Delete(ApplicationDeletion) -> Empty, "DELETE /api/v1/applications/{name}", applications::delete;
        Sync(SyncRequest) -> Application, "POST /api/v1/applications/{name}/sync *", operations::sync;
        Rollback(RollbackRequest) -> Application, "POST /api/v1/applications/{name}/rollback *", operations::roll_back;
        TerminateOperation(Termination) -> Empty, "DELETE /api/v1/applications/{name}/operation", operations::terminate;
        GetManifests(ManifestQuery) -> Manifests, "GET /api/v1/applications/{name}/manifests", views::manifests;
        ManagedResources(ResourcesQuery) -> ManagedResources, "GET /api/v1/applications/{applicationName}/managed-resources", views::managed_resources;
        ResourceTree(ResourcesQuery) -> ApplicationTree, "GET /api/v1/applications/{applicationName}/resource-tree", views::resource_tree;
    }
    "project.ProjectService" {
        List(Named) -> AppProjectList, "GET /api/v1/projects", projects::list;
        Get(Named) -> AppProject, "GET /api/v1/projects/{name}", projects::get;
        GetDetailedProject(Named) -> ProjectDetails, "GET /api/v1/projects/{name}/detailed", projects::details;
        Create(ProjectWrite) -> AppProject, "POST /api/v1/projects *", projects::create;
        Update(ProjectWrite) -> AppProject, "PUT /api/v1/projects/{project.metadata.name} *", projects::update;
        Delete(Named) -> Empty, "DELETE /api/v1/projects/{name}", projects::delete;
        CreateToken(RoleTokenCreation) -> Token, "POST /api/v1/projects/{project}/roles/{role}/token *", projects::create_token;
        DeleteToken(RoleTokenDeletion) -> Empty, "DELETE /api/v1/projects/{project}/roles/{role}/token/{iat}", projects::delete_token;
    }
    "repository.RepositoryService" {
        ListRepositories(RepositoryQuery) -> RepositoryList, "GET /api/v1/repositories", repositories::list;
        Get(RepositoryQuery) -> Repository, "GET /api/v1/repositories/{repo}", repositories::get;
        ValidateAccess(RepositoryAccess) -> Empty, "POST /api/v1/repositories/{repo}/validate repo", repositories::validate;
        CreateRepository(RepositoryWrite) -> Repository, "POST /api/v1/repositories repo", repositories::create;
        UpdateRepository(RepositoryWrite) -> Repository, "PUT /api/v1/repositories/{repo.repo} repo", repositories::update;
        DeleteRepository(RepositoryQuery) -> Empty, "DELETE /api/v1/repositories/{repo}", repositories::delete;
    }
    "cluster.ClusterService" {
        List(ClusterQuery) -> ClusterList, "GET /api/v1/clusters", clusters::list;
        Get(ClusterQuery) -> Cluster, "GET /api/v1/clusters/{id.value}", clusters::get;
        Create(ClusterCreation) -> Cluster, "POST /api/v1/clusters cluster", clusters::create;
        Update(ClusterUpdate) -> Cluster, "PUT /api/v1/clusters/{id.value} cluster", clusters::update;
        Delete(ClusterQuery) -> Empty, "DELETE /api/v1/clusters/{id.value}", clusters::delete;
        RotateAuth(ClusterQuery) -> Empty, "POST /api/v1/clusters/{id.value}/rotate-auth", clusters::rotate_token;
    }
}

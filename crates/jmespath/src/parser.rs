//! From tokens to a tree, by binding power.

use crate::{
    SyntaxError,
    ast::{Node, Operator},
    functions,
    lexer::{self, HOLE, Token},
};

const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Evaluation recurses once for each level of the tree.
const MAX_HEIGHT: usize = 200;

type Parsed = Result<Node, SyntaxError>;

pub(crate) fn parse(source: &str, has_bindings: bool) -> Parsed {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(SyntaxError { message: "the expression is longer than 1 MiB".to_owned(), position: 0 });
    }
    let mut parser = Parser { source, has_bindings, tokens: lexer::tokenize(source)?, next: 0, depth: 0, height: 0 };
    let node = parser.expression(0)?;
    if *parser.peek(0) == Token::End { Ok(node) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    source: &'a str,
    has_bindings: bool,
    tokens: Vec<(Token, usize)>,
    next: usize,
    /// How many expressions are open.
    depth: usize,
    /// The height of the tallest finished expression inside the open one.
    height: usize,
}

const STAR: u8 = 20;
const FILTER: u8 = 21;
const FLATTEN: u8 = 9;

fn binding_power(token: &Token) -> u8 {
    match token {
        Token::Sign("|") => 1,
        Token::Sign("||") => 2,
        Token::Sign("&&") => 3,
        Token::Compare(_) => 5,
        Token::Sign("[]") => FLATTEN,
        Token::Sign("*") => STAR,
        Token::Sign("[?") => FILTER,
        Token::Sign(".") => 40,
        Token::Sign("!") => 45,
        Token::Sign("{") => 50,
        Token::Sign("[") => 55,
        Token::Sign("(") => 60,
        _ => 0,
    }
}

impl Parser<'_> {
    fn expression(&mut self, power: u8) -> Parsed {
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        self.check_height()?;
        let mut left = self.prefix()?;
        while power < binding_power(self.peek(0)) {
            left = self.infix(left)?;
            self.height += 1;
            self.check_height()?;
        }
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        Ok(left)
    }

    fn prefix(&mut self) -> Parsed {
        Ok(match self.take() {
            Token::Literal(value) => Node::Literal(value),
            Token::RawString(text) if text.contains(HOLE) => Node::Interpolated(text),
            Token::RawString(text) => Node::Literal(text.into()),
            Token::Name(name) if self.eat("(") => self.call(&name)?,
            Token::QuotedName(name) if name.contains(HOLE) => Node::InterpolatedField(name),
            Token::Name(name) | Token::QuotedName(name) => Node::Fields(vec![name]),
            Token::Binding(name) if self.has_bindings => Node::Binding(name),
            Token::Sign("@") => Node::Current,
            Token::Sign("*") => Node::binary(Operator::ProjectValues, Node::Current, self.projected(STAR)?),
            Token::Sign("[?") => self.filter(Node::Current)?,
            Token::Sign("[]") => self.flatten(Node::Current)?,
            Token::Sign("{") => self.hash()?,
            Token::Sign("[") => match (self.peek(0), self.peek(1)) {
                (Token::Number(_) | Token::Sign(":"), _) | (Token::Sign("*"), Token::Sign("]")) => {
                    self.bracket(Node::Current)?
                }
                _ => self.list()?,
            },
            Token::Sign("&") => Node::Reference(Box::new(self.expression(0)?)),
            Token::Sign("!") => Node::Not(Box::new(self.expression(45)?)),
            Token::Sign("(") => {
                let inner = self.expression(0)?;
                self.expect(")")?;
                inner
            }
            _ => return Err(self.unexpected_last()),
        })
    }

    fn infix(&mut self, left: Node) -> Parsed {
        let token = self.take();
        let power = binding_power(&token);
        let operator = match token {
            Token::Sign(".") if self.eat("*") => {
                return Ok(Node::binary(Operator::ProjectValues, left, self.projected(power)?));
            }
            Token::Sign(".") => return Ok(Node::binary(Operator::Child, left, self.after_dot(power)?)),
            Token::Sign("[?") => return self.filter(left),
            Token::Sign("[]") => return self.flatten(left),
            Token::Sign("[") => return self.bracket(left),
            Token::Sign("|") => Operator::Pipe,
            Token::Sign("||") => Operator::Or,
            Token::Sign("&&") => Operator::And,
            Token::Compare(comparison) => Operator::Compare(comparison),
            _ => return Err(self.unexpected_last()),
        };
        Ok(Node::binary(operator, left, self.expression(power)?))
    }

    /// After `[`: a star, an index or a slice.
    fn bracket(&mut self, left: Node) -> Parsed {
        if self.eat("*") {
            self.expect("]")?;
            return Ok(Node::binary(Operator::ProjectItems, left, self.projected(STAR)?));
        }
        let start = self.number();
        if let Some(index) = start.filter(|_| self.eat("]")) {
            return Ok(Node::binary(Operator::Child, left, Node::Index(index)));
        }
        self.expect(":")?;
        let stop = self.number();
        let step = if self.eat(":") { self.number() } else { None };
        self.expect("]")?;
        let slice = Node::binary(Operator::Child, left, Node::Slice([start, stop, step]));
        Ok(Node::binary(Operator::ProjectItems, slice, self.projected(STAR)?))
    }

    fn filter(&mut self, left: Node) -> Parsed {
        let condition = self.expression(0)?;
        self.expect("]")?;
        Ok(Node::Filter(Box::new([left, condition, self.projected(FILTER)?])))
    }

    fn flatten(&mut self, left: Node) -> Parsed {
        Ok(Node::binary(Operator::ProjectItems, Node::Flatten(Box::new(left)), self.projected(FLATTEN)?))
    }

    /// What a projection takes from each item.
    fn projected(&mut self, power: u8) -> Parsed {
        match self.peek(0) {
            token if binding_power(token) <= FLATTEN => Ok(Node::Current),
            Token::Sign("[" | "[?") => self.expression(power),
            _ => self.expect(".").and_then(|()| self.after_dot(power)),
        }
    }

    fn after_dot(&mut self, power: u8) -> Parsed {
        match self.peek(0) {
            Token::Name(_) | Token::QuotedName(_) | Token::Sign("*") => self.expression(power),
            Token::Sign("[") => self.expect("[").and_then(|()| self.list()),
            Token::Sign("{") => self.expect("{").and_then(|()| self.hash()),
            _ => Err(self.unexpected()),
        }
    }

    fn list(&mut self) -> Parsed {
        let mut items = vec![self.expression(0)?];
        while !self.eat("]") {
            self.expect(",")?;
            items.push(self.expression(0)?);
        }
        Ok(Node::List(items))
    }

    /// Kyverno lets the commas be left out, here and in a call.
    fn hash(&mut self) -> Parsed {
        let mut pairs = Vec::new();
        loop {
            let (Token::Name(key) | Token::QuotedName(key)) = self.take() else { return Err(self.unexpected_last()) };
            self.expect(":")?;
            pairs.push((key, self.expression(0)?));
            if !self.eat(",") && self.eat("}") {
                return Ok(Node::Hash(pairs));
            }
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        let start = self.next.saturating_sub(2);
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression(0)?);
            self.eat(",");
        }
        let function = functions::resolve(name, &arguments).map_err(|message| self.error(start, message))?;
        Ok(Node::Call(function, arguments))
    }

    fn number(&mut self) -> Option<i64> {
        let Token::Number(number) = *self.peek(0) else { return None };
        self.next += 1;
        Some(number)
    }

    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn take(&mut self) -> Token {
        let token = self.peek(0).clone();
        self.next += 1;
        token
    }

    fn eat(&mut self, sign: &'static str) -> bool {
        let found = *self.peek(0) == Token::Sign(sign);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), SyntaxError> {
        if self.eat(sign) { Ok(()) } else { Err(self.error(self.next, format!("expected `{sign}`"))) }
    }

    fn check_height(&self) -> Result<(), SyntaxError> {
        if self.depth + self.height <= MAX_HEIGHT {
            return Ok(());
        }
        Err(self.error(self.next, format!("the expression has more than {MAX_HEIGHT} levels")))
    }

    fn unexpected_last(&mut self) -> SyntaxError {
        self.next -= 1;
        self.unexpected()
    }

    fn unexpected(&self) -> SyntaxError {
        let message = match self.peek(0) {
            Token::End => "the expression ends too early".to_owned(),
            Token::Number(number) => format!("the number {number} needs backticks around it"),
            _ => {
                let written = self.source.get(self.offset(self.next)..self.offset(self.next + 1));
                format!("unexpected `{}`", written.unwrap_or_default().trim())
            }
        };
        self.error(self.next, message)
    }

    fn offset(&self, token: usize) -> usize {
        self.tokens.get(token).map_or(self.source.len(), |(_, offset)| *offset)
    }

    fn error(&self, token: usize, message: String) -> SyntaxError {
        lexer::error_at(self.source, self.offset(token), message)
    }
}

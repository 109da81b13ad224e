//! Parses and applies one line of the table. The top of `kinds.txt` describes the notation.

use fairway_manifest::{Value, wildcard};

use super::{Health, Status};

type Word = &'static str;

pub struct Rule {
    status: Status,
    tests: Vec<Test>,
    message: Option<Word>,
}

enum Test {
    Not(Box<Test>),
    Stale,
    Given(Path),
    OneOf(Path, Vec<Word>),
    Same(Path, Path),
    Less(Path, Path),
    Any(Path, Vec<Test>),
}

struct Path {
    is_absolute: bool,
    keys: Vec<Word>,
}

impl Rule {
    pub fn parse(line: &'static str) -> Option<Self> {
        let (head, message) = line.split_once(": ").map_or((line, None), |(head, message)| (head, Some(message)));
        let mut parser = Parser(head.trim_start());
        let (status, tests) = (Status::parse(parser.word()?)?, parser.tests()?);
        parser.0.is_empty().then_some(Self { status, tests, message })
    }

    pub fn apply(&self, object: &Value) -> Option<Health> {
        let source = all(&self.tests, object.field("status"), object)?;
        let said = ["message", "failureMessage", "reason", "phaseReason", "phase"].map(|key| source.field(key).text());
        let message = self.message.or(said.into_iter().find(|text| !text.is_empty()));
        Some(Health(self.status, message.unwrap_or_default().to_owned()))
    }
}

/// If all tests pass, the first list item that one of them found, or else `scope`. The message comes from there.
fn all<'a>(tests: &[Test], scope: &'a Value, object: &'a Value) -> Option<&'a Value> {
    tests.iter().try_fold(scope, |first, test| {
        test.find(scope, object).map(|found| if std::ptr::eq(first, scope) { found } else { first })
    })
}

impl Test {
    fn find<'a>(&self, scope: &'a Value, object: &'a Value) -> Option<&'a Value> {
        let get = |path: &Path| {
            path.keys.iter().fold(if path.is_absolute { object } else { scope }, |value, key| {
                value.items().last().filter(|_| *key == "last").unwrap_or_else(|| value.field(key))
            })
        };
        let passes = match self {
            Self::Any(path, tests) => {
                let value = get(path);
                let single = value.as_object().map(|_| value);
                return value.items().iter().chain(single).find_map(|item| all(tests, item, object));
            }
            Self::Not(test) => test.find(scope, object).is_none(),
            Self::Stale => (scope.given("observedGeneration").zip(object.meta("generation").as_i64()))
                .is_some_and(|(observed, generation)| number(observed) != Some(generation as f64)),
            Self::Given(path) => !get(path).is_null(),
            Self::OneOf(path, patterns) => {
                let value = get(path);
                !value.is_null() && patterns.iter().any(|pattern| wildcard::matches(pattern, &value.to_text()))
            }
            Self::Same(left, right) => get(left).to_text() == get(right).to_text(),
            Self::Less(left, right) => match (number(get(left)), number(get(right))) {
                (None, None) => get(left).text() < get(right).text(),
                (left, right) => left.zip(right).is_some_and(|(left, right)| left < right),
            },
        };
        passes.then_some(scope)
    }
}

/// Go leaves a count of zero out, and some controllers write their generation as a string.
fn number(value: &Value) -> Option<f64> {
    if value.is_null() { Some(0.0) } else { value.as_f64().or_else(|| value.text().parse().ok()) }
}

struct Parser(&'static str);

impl Parser {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> Option<Word> {
        let (word, rest) = if self.eat("\"") {
            self.0.split_once('"')?
        } else {
            self.0.split_at(self.0.find(|next| " .|[]!=<".contains(next)).unwrap_or(self.0.len()))
        };
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }

    fn words(&mut self, separator: &str) -> Option<Vec<Word>> {
        let mut words = vec![self.word()?];
        while self.eat(separator) {
            words.push(self.word()?);
        }
        Some(words)
    }

    fn path(&mut self) -> Option<Path> {
        Some(Path { is_absolute: self.eat("/"), keys: self.words(".")? })
    }

    fn tests(&mut self) -> Option<Vec<Test>> {
        let mut tests = Vec::new();
        loop {
            self.0 = self.0.trim_start();
            if self.0.is_empty() || self.0.starts_with(']') {
                return Some(tests);
            }
            tests.push(self.test()?);
        }
    }

    fn test(&mut self) -> Option<Test> {
        let field = |key| Path { is_absolute: false, keys: vec![key] };
        if self.eat("!") {
            return Some(Test::Not(Box::new(self.test()?)));
        }
        if self.0.starts_with(char::is_uppercase) {
            let name = Test::OneOf(field("type"), self.words("|")?);
            return Some(Test::Any(field("conditions"), vec![name, self.comparison(field("status"))?]));
        }
        let path = self.path()?;
        if path.keys == ["stale"] { Some(Test::Stale) } else { self.comparison(path) }
    }

    fn comparison(&mut self, path: Path) -> Option<Test> {
        Some(if self.eat("!") {
            Test::Not(Box::new(self.comparison(path)?))
        } else if self.eat("==") {
            Test::Same(path, self.path()?)
        } else if self.eat("=") {
            Test::OneOf(path, self.words("|")?)
        } else if self.eat("<") {
            Test::Less(path, self.path()?)
        } else if self.eat("[") {
            let tests = self.tests()?;
            self.eat("]").then_some(Test::Any(path, tests))?
        } else {
            Test::Given(path)
        })
    }
}

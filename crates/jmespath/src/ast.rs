//! The syntax tree.

use std::fmt;

use fairway_manifest::{Text, Value};

use crate::Function;

#[derive(Debug)]
pub(crate) enum Node {
    Current,
    Literal(Value),
    /// A raw string with holes in it.
    Interpolated(Text),
    /// `a.b.c`, walked in one go.
    Fields(Vec<Text>),
    /// A quoted key with holes in it.
    InterpolatedField(Text),
    /// One of the host's variables, wherever in the document this is.
    Binding(Text),
    Index(i64),
    Slice([Option<i64>; 3]),
    Flatten(Box<Node>),
    Not(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
    /// Source, then condition, then what to take from each item.
    Filter(Box<[Node; 3]>),
    List(Vec<Node>),
    Hash(Vec<(Text, Node)>),
    Call(&'static Function, Vec<Node>),
    /// `&expression`, as an argument.
    Reference(Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Child,
    Pipe,
    Or,
    And,
    ProjectItems,
    ProjectValues,
    Compare(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Node {
    pub(crate) fn binary(operator: Operator, left: Node, right: Node) -> Node {
        match (operator, left, right) {
            (Operator::Child, Node::Fields(mut keys), Node::Fields(more)) => {
                keys.extend(more);
                Node::Fields(keys)
            }
            (operator, left, right) => Node::Binary(operator, Box::new([left, right])),
        }
    }

    fn children(&self) -> Vec<&Node> {
        match self {
            Self::Flatten(inner) | Self::Not(inner) | Self::Reference(inner) => vec![inner],
            Self::Binary(_, parts) => parts.iter().collect(),
            Self::Filter(parts) => parts.iter().collect(),
            Self::List(parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::Hash(pairs) => pairs.iter().map(|(_, node)| node).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn collect_paths<'a>(&'a self, paths: &mut Vec<&'a [Text]>) {
        // What stands right of a dot, a pipe or a projection no longer reads from the top.
        let from_top = match self {
            Self::Fields(keys) => return paths.push(keys),
            Self::Reference(_) => 0,
            Self::Binary(Operator::Or | Operator::And | Operator::Compare(_), _) => 2,
            Self::Binary(..) | Self::Filter(_) => 1,
            _ => usize::MAX,
        };
        self.children().into_iter().take(from_top).for_each(|child| child.collect_paths(paths));
    }

    pub(crate) fn print(&self, out: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        write!(out, "{:1$}", "", 2 * depth)?;
        match self {
            Self::Literal(value) => writeln!(out, "Literal {value}"),
            Self::Binary(operator, _) => writeln!(out, "{operator:?}"),
            Self::Call(function, _) => writeln!(out, "Call {}", function.name),
            Self::Hash(pairs) => writeln!(out, "Hash {:?}", pairs.iter().map(|(key, _)| key).collect::<Vec<_>>()),
            Self::Flatten(_) => writeln!(out, "Flatten"),
            Self::Not(_) => writeln!(out, "Not"),
            Self::Filter(_) => writeln!(out, "Filter"),
            Self::List(_) => writeln!(out, "List"),
            Self::Reference(_) => writeln!(out, "Reference"),
            leaf => writeln!(out, "{leaf:?}"),
        }?;
        self.children().into_iter().try_for_each(|child| child.print(out, depth + 1))
    }
}

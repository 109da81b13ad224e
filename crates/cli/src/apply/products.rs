//! What mutate and generate rules make, printed or saved as the Kyverno CLI does.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Context;
use fairway_manifest::{Value, yaml};
use fairway_policy::{Effect, Policy, RuleKind};

use super::{Arguments, Judged};
use crate::judge::{Judge, Ruling};

/// What one policy made of one resource, as YAML.
pub(super) struct Product<'a> {
    policy: &'a Policy,
    is_generated: bool,
    /// The resource after the policy, and then its targets. Or else what was generated.
    documents: Vec<Arc<str>>,
}

/// A policy with a mutate rule shows the resource even if it did not change it.
pub(super) fn collect<'a>(
    judge: &'a Judge,
    resource: &Value,
    rulings: &[Ruling<'_>],
) -> anyhow::Result<Vec<Product<'a>>> {
    let show = |value: &Value| anyhow::Ok(Arc::<str>::from(yaml::to_string(value)?));
    let (mut products, mut current, mut shown) = (Vec::new(), resource, None);
    for policy in &judge.makers {
        let (mut targets, mut generated) = (Vec::new(), Vec::new());
        for ruling in rulings.iter().filter(|ruling| std::ptr::eq(ruling.policy, &**policy)) {
            match &ruling.finding.effect {
                Effect::Patched(object) => (current, shown) = (object, None),
                Effect::Targets(patches) => targets.extend(patches.iter().map(|patch| show(&patch.after))),
                Effect::Generated { objects, .. } => generated.extend(objects.iter().map(show)),
                Effect::None | Effect::Undecided(_) => {}
            }
        }
        if policy.rules.iter().any(|rule| matches!(rule.kind, RuleKind::Mutate | RuleKind::MutateExisting)) {
            let own = shown.insert(shown.clone().map_or_else(|| show(current), Ok)?).clone();
            products.push(Product {
                policy,
                is_generated: false,
                documents: [Ok(own)].into_iter().chain(targets).collect::<anyhow::Result<_>>()?,
            });
        }
        if !generated.is_empty() {
            products.push(Product {
                policy,
                is_generated: true,
                documents: generated.into_iter().collect::<anyhow::Result<_>>()?,
            });
        }
    }
    Ok(products)
}

pub(super) fn print(
    out: &mut impl Write,
    judged: &Judged<'_>,
    name: &str,
    arguments: &Arguments,
) -> std::io::Result<()> {
    for product in &judged.products {
        if arguments.output.is_none() {
            if !arguments.stdin {
                write!(out, "\npolicy {} applied to {name}:", product.policy.name)?;
            }
            for (position, document) in product.documents.iter().enumerate() {
                let heading = if position == 1 && !product.is_generated { "patched targets: \n" } else { "" };
                write!(out, "{heading}\n{document}\n---\n")?;
            }
        }
        match product.is_generated {
            true => writeln!(out, "\n\nGenerate:\nGeneration completed successfully.")?,
            false => writeln!(out, "\n\nMutation:\nMutation has been applied successfully.")?,
        }
    }
    Ok(())
}

/// Everything goes in one file if `output` names one. In a folder, each resource and each generating policy has its own.
pub(super) fn save(judged: &[Judged<'_>], output: &Path) -> anyhow::Result<()> {
    let is_file = output.extension().is_some_and(|end| end == "yaml" || end == "yml");
    let mut files: HashMap<PathBuf, Vec<&str>> = is_file.then(|| (output.to_owned(), Vec::new())).into_iter().collect();
    for (one, product) in judged.iter().flat_map(|one| one.products.iter().map(move |product| (one, product))) {
        let (name, how) = if product.is_generated {
            (&*product.policy.name, "generated")
        } else {
            (one.reference.field("name").text(), "mutated")
        };
        let path = if is_file {
            output.to_owned()
        } else {
            output.join(format!("{}-{how}.yaml", name.replace(['/', '\\'], "_")))
        };
        files.entry(path).or_default().extend(product.documents.iter().map(|document| &**document));
    }
    for (path, documents) in files {
        let write = || {
            path.parent().map(fs::create_dir_all).transpose()?;
            let mut file = BufWriter::new(File::create(&path)?);
            documents.iter().try_for_each(|document| write!(file, "{document}\n---\n\n"))?;
            file.flush()
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

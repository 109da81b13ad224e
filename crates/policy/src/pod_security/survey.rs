//! Finds what a Pod violates.

use fairway_manifest::{Path, Step, Text, Value};

use super::controls::{Allows, Control, SAFE_VOLUMES, Test};

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) struct Violation<'a> {
    pub(super) control: &'static Control,
    /// From the Pod, or from the Pod template.
    pub(super) path: Path,
    pub(super) container: Option<&'a Value>,
    pub(super) found: Found,
}

pub(super) enum Found {
    Missing,
    /// A field that must not be there at all.
    Present,
    Value(Value),
}

pub(super) struct Survey<'a> {
    pod: &'a Value,
    minor: u32,
    pub(super) violations: Vec<Violation<'a>>,
}

/// A container, or the Pod's spec, with the list and the position that it is at.
type Holder<'a> = (&'a Value, Option<(&'static str, usize)>);

impl<'a> Survey<'a> {
    pub(super) fn new(pod: &'a Value, minor: u32) -> Self {
        Self { pod, minor, violations: Vec::new() }
    }

    pub(super) fn run(&mut self, control: &'static Control) {
        let spec = self.pod.field("spec");
        if control.is_for_linux && self.minor >= 25 && spec.at(&["os", "name"]).text() == "windows" {
            return;
        }
        let containers = || {
            let lists = ["initContainers", "containers", "ephemeralContainers"].into_iter();
            lists.flat_map(|list| {
                spec.field(list).items().iter().enumerate().map(move |(at, one)| (one, Some((list, at))))
            })
        };

        for test in control.tests {
            match *test {
                Test::Pod(path, allows) => self.field(control, (spec, None), path, allows),
                Test::Container(path, allows) => containers().for_each(|one| self.field(control, one, path, allows)),
                Test::Both(path, allows) => [(spec, None)]
                    .into_iter()
                    .chain(containers())
                    .for_each(|one| self.field(control, one, path, allows)),
                Test::Items(path, allowed) => containers().for_each(|one| {
                    let mut bad: Vec<&str> = one.0.at(path).texts().filter(|name| !allowed.contains(name)).collect();
                    bad.sort_unstable();
                    if !bad.is_empty() {
                        self.add(control, one, steps(path), Found::Value(Value::array(bad)));
                    }
                }),
                Test::Required(path, inherited)
                    if inherited.is_some_and(|allows| allows(spec.at(path), self.minor)) => {}
                Test::Required(path, _) => containers()
                    .filter(|one| one.0.at(path).is_empty())
                    .for_each(|one| self.add(control, one, steps(path), Found::Missing)),
                Test::AppArmorAnnotations => self.app_armor(control),
                Test::VolumeTypes => {
                    for (position, volume) in spec.field("volumes").items().iter().enumerate() {
                        let kinds = volume
                            .entries()
                            .iter()
                            .filter(|entry| !entry.value.is_null() && !SAFE_VOLUMES.contains(&&*entry.key));
                        for kind in kinds {
                            let place =
                                vec![Step::Key("volumes".into()), Step::Index(position), Step::Key(kind.key.clone())];
                            self.add(control, (spec, None), place, Found::Present);
                        }
                    }
                }
            }
        }
    }

    fn field(&mut self, control: &'static Control, holder: Holder<'a>, path: &[&str], allows: Allows) {
        let mut parts = path.split(|key| *key == "*");
        let (rest, list) = (parts.next_back().unwrap_or_default(), parts.next());
        let parents = list.map_or(std::slice::from_ref(holder.0), |list| holder.0.at(list).items());
        for (position, parent) in parents.iter().enumerate() {
            let value = parent.at(rest);
            if !value.is_null() && !allows(value, self.minor) {
                let start = list.map(|list| [steps(list), vec![Step::Index(position)]].concat()).unwrap_or_default();
                // A host path is told by its path.
                self.add(
                    control,
                    holder,
                    [start, steps(rest)].concat(),
                    Found::Value(value.get("path").unwrap_or(value).clone()),
                );
            }
        }
    }

    fn app_armor(&mut self, control: &'static Control) {
        let is_confined =
            |profile: &str| matches!(profile, "" | "runtime/default") || profile.starts_with("localhost/");
        for entry in self.pod.meta("annotations").entries() {
            if entry.key.starts_with(APP_ARMOR) && !is_confined(entry.value.text()) {
                let path = Path(steps(&["metadata", "annotations"])).key(&entry.key);
                self.violations.push(Violation {
                    control,
                    path,
                    container: None,
                    found: Found::Value(entry.value.clone()),
                });
            }
        }
    }

    fn add(&mut self, control: &'static Control, (holder, place): Holder<'a>, rest: Vec<Step>, found: Found) {
        let start = place.into_iter().flat_map(|(list, at)| [Step::Key(list.into()), Step::Index(at)]);
        let path = Path(steps(&["spec"])).then(start.chain(rest));
        self.violations.push(Violation { control, path, container: place.map(|_| holder), found });
    }
}

fn steps(path: &[&str]) -> Vec<Step> {
    path.iter().map(|key| Step::Key(Text::from(*key))).collect()
}

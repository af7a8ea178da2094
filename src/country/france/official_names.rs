//! The departments and the overseas territories, with their names as they are printed.

/// A line for each region: its name, a colon, then its departments' codes and names. Overseas there is no region to
/// name besides the department.
const DEPARTMENTS: &str = include_str!("official_names.txt");

#[derive(Clone, Copy)]
pub struct Department {
    /// Such as `29`, `2A` or `974`.
    pub code: &'static str,
    pub name: &'static str,
    pub region: &'static str,
}

pub fn department(code: &str) -> Option<Department> {
    static ALL: std::sync::LazyLock<Vec<Department>> = std::sync::LazyLock::new(|| departments().collect());
    ALL.iter().find(|department| department.code == code).copied()
}

fn departments() -> impl Iterator<Item = Department> {
    DEPARTMENTS.lines().filter_map(|line| line.split_once(": ")).flat_map(|(region, departments)| {
        let entries = departments.split(", ").filter_map(|entry| entry.split_once(' '));
        entries.map(move |(code, name)| Department { code, name, region })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::country::france::departments::{department_named, region_names};
    use crate::tagging::plain_words;

    #[test]
    fn the_names_agree_with_those_that_addresses_are_read_with() {
        assert_eq!(departments().count(), 109);
        let is_plain = |department: &Department| !["75", "2A", "2B"].contains(&department.code);
        for Department { code, name, region } in
            departments().filter(is_plain).filter(|it| it.code.len() == 2)
        {
            assert_eq!(department_named(&plain_words(name)), Some(code));
            assert_eq!(region_names(code)[0], plain_words(region));
        }
    }
}

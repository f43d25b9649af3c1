//! The strongly connected components of a graph, by Kosaraju's method and without recursion.

/// Groups the nodes that lead to each other. A group comes after every other that it leads to.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|to| reversed[*to].push(from));
    }
    let order = searches(&reversed, 0..edges.len()).concat();
    searches(edges, order.into_iter().rev())
}

/// For each start that is still unvisited, the nodes that its depth-first search finishes, in order.
fn searches(edges: &[Vec<usize>], starts: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut is_visited = vec![false; edges.len()];
    let search = |start: usize| {
        let mut visit = |node: &usize| !std::mem::replace(&mut is_visited[*node], true);
        let mut path = visit(&start).then(|| vec![(start, edges[start].iter().copied())])?;
        let mut finished = Vec::new();
        while let Some((_, targets)) = path.last_mut() {
            match targets.find(&mut visit) {
                Some(next) => path.push((next, edges[next].iter().copied())),
                None => finished.extend(path.pop().map(|(node, _)| node)),
            }
        }
        Some(finished)
    };
    starts.filter_map(search).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn cycles_are_grouped_after_what_they_lead_to() {
        let mut groups = super::components(&[vec![3, 2], vec![0, 1], vec![4], vec![0], vec![]]);
        groups.iter_mut().for_each(|group| group.sort_unstable());
        assert_eq!(groups, [vec![4], vec![2], vec![0, 3], vec![1]]);
    }
}

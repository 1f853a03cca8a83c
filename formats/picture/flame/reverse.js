// Merges a tree's stacks from their innermost frames.
import { NODE_LOWER_BOUND, Tree } from './tree.js';

/**
 * The most nodes that the reversed tree can have.
 * @param {Tree} tree
 * @param {number[]} stacks
 * @param {number} levels
 */
function mostNodes(tree, stacks, levels) {
    const depth = new Int32Array(tree.length);

    for (let node = 1; node < tree.length; node++)
        depth[node] = depth[tree.parent[node]] + 1;
    return stacks.reduce((sum, stack) => sum + Math.min(depth[stack], levels), 1);
}

/**
 * @param {Tree} tree
 * @param {number} levels how many frames of a stack are kept
 * @returns {{tree: Tree, ends: Int32Array}} `ends` has, for each node of the given tree that has a
 *     weight, the node where its stack ends in the new one
 */
export function reverseTree(tree, levels) {
    const stacks =
        [...Array(tree.length).keys()].filter((node) => tree.self[node] || tree.count[node]);
    const reversed = new Tree(mostNodes(tree, stacks, levels));
    const ends = new Int32Array(tree.length);
    /** For each stack, the node whose frame is added next. */
    const next = Int32Array.from(ends.keys());
    const pending = [{ stacks, name: 0, parent: 0, level: 0 }];

    for (let group; (group = pending.pop());) {
        const node = reversed.length++;
        const continuing = [];

        reversed.name[node] = group.name;
        reversed.parent[node] = group.parent;
        for (const stack of group.stacks) {
            // It is the stack's innermost function that failed, and not its callers.
            reversed.marks[node] |= tree.marks[stack] & (group.level === 1 ? ~0 : NODE_LOWER_BOUND);
            if (next[stack] !== 0 && group.level < levels) {
                continuing.push(stack);
            } else {
                ends[stack] = node;
                reversed.self[node] += tree.self[stack];
                reversed.count[node] += tree.count[stack];
            }
        }
        continuing.sort((a, b) => tree.name[next[b]] - tree.name[next[a]]);
        for (const [i, stack] of continuing.entries()) {
            const name = tree.name[next[stack]];

            if (i === 0 || name !== pending[pending.length - 1].name)
                pending.push({ stacks: [], name, parent: node, level: group.level + 1 });
            pending[pending.length - 1].stacks.push(stack);
            next[stack] = tree.parent[next[stack]];
        }
    }
    reversed.marks[0] = tree.marks[0];
    return { tree: reversed, ends };
}

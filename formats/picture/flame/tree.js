// The call tree, whose form in the page is in tree.c.

export const NODE_LOWER_BOUND = 1;
export const NODE_FAILED = 2;

/** A node is an index into these arrays. Nodes come depth first from the root, which is 0. */
export class Tree {
    /** @param {number} capacity */
    constructor(capacity) {
        this.length = 0;
        this.name = new Int32Array(capacity);
        this.parent = new Int32Array(capacity);
        this.self = new Float64Array(capacity);
        /** In a differential graph, what `self` was before. */
        this.count = new Float64Array(capacity);
        this.marks = new Uint8Array(capacity);
    }

    /** Each node's value added to those of all below it. @param {Float64Array} values */
    addUp(values) {
        const totals = values.slice(0, this.length);

        for (let node = this.length - 1; node > 0; node--)
            totals[this.parent[node]] += totals[node];
        return totals;
    }
}

/** @param {import('../page/data.js').PageData} data @param {boolean} hasCounts */
export function readTree(data, hasCounts) {
    const length = data.next();
    const tree = new Tree(length);
    const unreadChildren = new Int32Array(length);

    for (let node = 0, parent = 0; node < length; node++) {
        while (parent > 0 && unreadChildren[parent] === 0)
            parent = tree.parent[parent];
        unreadChildren[parent]--;
        tree.parent[node] = parent;
        tree.name[node] = data.next();

        const shape = data.next();

        unreadChildren[node] = shape >> 1;
        if (shape & 1) {
            tree.self[node] = data.next();
            tree.count[node] = hasCounts ? data.next() : 0;
        }
        parent = node;
    }
    for (let left = data.next(), node = 0; left > 0; left--) {
        node += data.next();
        tree.marks[node] = data.next();
    }
    if (data.setting('allBounds') === 1)
        tree.marks = tree.marks.map((marks) => marks | NODE_LOWER_BOUND);
    tree.length = length;
    return tree;
}

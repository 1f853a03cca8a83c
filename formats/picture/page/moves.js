// Where the arrow keys lead from a box. Each gives NO_BOX if there is nowhere to go.
import { NO_BOX } from './boxes.js';

/** @typedef {import('./boxes.js').Boxes} Boxes */

/** @param {number[]} list @param {(box: number) => number} cost */
function cheapest(list, cost) {
    return list.reduce((best, box) => cost(box) < cost(best) ? box : best, list[0] ?? NO_BOX);
}

/**
 * The next box in the same row.
 * @param {Boxes} boxes
 * @param {number} box
 * @param {1 | -1} direction
 */
export function alongRow(boxes, box, direction) {
    for (let other = box + direction; other >= 0 && other < boxes.count; other += direction)
        if (boxes.row[other] === boxes.row[box])
            return other;
    return NO_BOX;
}

/**
 * With 1, the box inside it that is widest in the view, and with -1 the one around it. Without such
 * a box, the nearest one of the next lane that has any in view.
 * @param {Boxes} boxes @param {number} box @param {1 | -1} direction
 * @param {{from: number, to: number}} view
 */
export function acrossRows(boxes, box, direction, { from, to }) {
    const { row, start, size } = boxes;
    /** Negative where the two overlap. @type {(other: number, a: number, b: number) => number} */
    const gap = (other, a, b) => Math.max(start[other], a) - Math.min(start[other] + size[other], b);
    const related = direction < 0 ?
        boxes.parent[box] : cheapest(boxes.children(box), (child) => gap(child, from, to));

    if (related !== NO_BOX)
        return related;

    const distance = (/** @type {number} */ other) => (row[other] - row[box]) * direction;
    const beyond = boxes.children(NO_BOX).filter((other) => distance(other) > 0);
    const inView = beyond.filter((other) => boxes.overlaps(other, from, to));
    const candidates = inView.length > 0 ? inView : beyond;
    const nextRow = row[cheapest(candidates, distance)];

    return cheapest(candidates.filter((other) => row[other] === nextRow), (other) =>
        gap(other, Math.max(start[box], from), Math.min(start[box] + size[box], to)));
}

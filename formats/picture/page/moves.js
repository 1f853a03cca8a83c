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
 * With 1, the widest box inside it, and with -1 the one around it. Without such a box, the nearest
 * one of the next lane.
 * @param {Boxes} boxes @param {number} box @param {1 | -1} direction
 */
export function acrossRows(boxes, box, direction) {
    const { row, start, size } = boxes;
    const related = direction < 0 ?
        boxes.parent[box] : cheapest(boxes.children(box), (child) => -size[child]);

    if (related !== NO_BOX)
        return related;

    const distance = (/** @type {number} */ other) => (row[other] - row[box]) * direction;
    const beyond = boxes.children(NO_BOX).filter((other) => distance(other) > 0);
    const nextRow = row[cheapest(beyond, distance)];

    return cheapest(beyond.filter((other) => row[other] === nextRow),
        (other) => Math.max(start[other] - start[box], start[box] - start[other] - size[other]));
}

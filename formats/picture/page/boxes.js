// What both kinds of picture are made of: nested boxes, in rows, along one axis.

/**
 * What a kind of picture tells the viewer.
 * @typedef {object} Picture
 * @property {Boxes} boxes
 * @property {string[]} names
 * @property {number} searchedNames how many of the names, from the first, a search looks at
 * @property {number} extent what the full width stands for
 * @property {number} rows
 * @property {boolean} growsUp whether row 0 is at the bottom
 * @property {boolean} isInTimeOrder whether a box's place matters, however narrow it is
 * @property {string} nameType what precedes a name in the line of details
 * @property {(box: number) => number} colour 0xrrggbb, or HATCHED
 * @property {(box: number) => string} label
 * @property {(box: number) => string} note what follows the label where there is room
 * @property {(box: number) => string} figures what follows it in the details
 * @property {(box: number) => boolean} [isRemark] whether its label is quiet, follows it, and may
 *     be cut
 * @property {(box: number) => string} contents what boxes like it are, in the plural
 * @property {(box: number) => boolean} keepsColour whether its colour has a meaning, which a search
 *     must not hide
 * @property {(box: number, isNarrow: boolean) => boolean} [mayLabelBeside]
 * @property {(box: number) => boolean} [isRepeated] whether it is the copy of another
 * @property {(box: number) => number} [causeOf] the box that ended it, or NO_BOX
 * @property {(matches: number[], zoomed: number) => string} summarise
 * @property {(drawing: import('./draw.js').Drawing) => void} [drawBackground]
 */

export const NO_BOX = -1;
export const HATCHED = 0x1000000;
export const COLOUR_FAILED = 0xf29ae0;

/**
 * A box is an index into these arrays. Boxes come depth first, so those inside one follow it, and
 * those of a row are in order from left to right.
 */
export class Boxes {
    /** @param {number} capacity */
    constructor(capacity) {
        this.count = 0;
        this.name = new Int32Array(capacity);
        this.parent = new Int32Array(capacity);
        this.row = new Int32Array(capacity);
        this.start = new Float64Array(capacity);
        this.size = new Float64Array(capacity);
        /** The first box that is not inside it; set by finish(). */
        this.after = new Int32Array(capacity);
    }

    /**
     * @param {number} name @param {number} parent @param {number} row
     * @param {number} start @param {number} size
     */
    add(name, parent, row, start, size) {
        const box = this.count++;

        this.name[box] = name;
        this.parent[box] = parent;
        this.row[box] = row;
        this.start[box] = start;
        this.size[box] = size;
        this.after[box] = box + 1;
        return box;
    }

    finish() {
        const { parent, after } = this;

        for (let box = this.count - 1; box > 0; box--)
            if (parent[box] !== NO_BOX && after[box] > after[parent[box]])
                after[parent[box]] = after[box];
    }

    /** Those of NO_BOX are the outermost. @param {number} parent */
    children(parent) {
        const end = parent === NO_BOX ? this.count : this.after[parent];
        const children = [];

        for (let box = parent + 1; box < end; box = this.after[box])
            children.push(box);
        return children;
    }

    /** Whether `inner` is `outer` or inside it. @param {number} outer @param {number} inner */
    holds(outer, inner) {
        return outer <= inner && inner < this.after[outer];
    }

    /**
     * A box that only touches the range is outside it, unless it has no size.
     * @param {number} box @param {number} from @param {number} to
     */
    overlaps(box, from, to) {
        const start = this.start[box];

        return this.size[box] > 0 ?
            start < to && start + this.size[box] > from : start >= from && start <= to;
    }

    /** Those that are inside no other of them. @param {number[]} boxes in order */
    outermost(boxes) {
        const outermost = [];

        for (let i = 0, covered = 0; i < boxes.length; i++) {
            if (boxes[i] >= covered) {
                outermost.push(boxes[i]);
                covered = this.after[boxes[i]];
            }
        }
        return outermost;
    }
}

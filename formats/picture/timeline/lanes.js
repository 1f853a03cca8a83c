// The lanes and their boxes, whose form in the page is in data.c.
import { Boxes, NO_BOX } from '../page/boxes.js';
import { STATE_RUNNABLE, STATE_RUNNING } from './states.js';

export const LANE_MILESTONES = 0;
export const LANE_LOG = 1;
export const LANE_WAITS = 4;
export const LANE_TASK = 6;
export const ROLE_PATH = 1;
export const BOX_UNKNOWN = 1;
export const BOX_START_MADE_UP = 2;
export const BOX_END_MADE_UP = 4;
export const BOX_LOWER_BOUND = 8;
export const BOX_REPEATED = 16;
export const BOX_FAILED = 32;
export const BOX_ON_PATH = 64;
const HAS_COUNT = 128;
const HAS_STATE = 256;
const HAS_TID = 512;
const HAS_INNER = 1024;
const HAS_DETAIL = 2048;

/**
 * As struct lane. Its boxes are those from `first` up to `end`.
 * @typedef {object} Lane
 * @property {number} kind
 * @property {number} role
 * @property {number} section
 * @property {string} title
 * @property {number} row
 * @property {number} rows
 * @property {number} first
 * @property {number} end
 * @property {{name: number, tid: number, indent: number, isOnPath: boolean}} [task]
 */

export class Lanes {
    /** @param {import('../page/data.js').PageData} data */
    constructor(data) {
        const laneCount = data.next();
        const capacity = data.next();

        this.data = data;
        /** The last is that of a box without a name. */
        this.names = [...data.names, ''];
        this.boxes = new Boxes(capacity);
        this.lanes = /** @type {Lane[]} */ ([]);
        this.hasMerged = false;
        // By box, as in struct lane_box.
        this.lane = new Int32Array(capacity);
        this.flags = new Uint16Array(capacity);
        this.state = new Uint8Array(capacity);
        this.count = new Float64Array(capacity);
        this.busy = new Float64Array(capacity);
        this.running = new Float64Array(capacity);
        this.runnable = new Float64Array(capacity);
        this.inner = new Float64Array(capacity);
        this.tid = new Float64Array(capacity);
        this.detail = new Int32Array(capacity);
        for (let lane = 0; lane < laneCount; lane++)
            this.readLane();
        this.boxes.finish();
    }

    nextName() {
        return (this.data.next() || this.names.length) - 1;
    }

    readLane() {
        const { data, boxes } = this;
        const path = /** @type {number[]} */ ([]);
        /** @type {Lane} */
        const lane = {
            kind: data.next(), role: data.next(), section: data.next(),
            title: this.names[this.nextName()], row: data.next(), rows: 1,
            first: boxes.count, end: boxes.count + data.next(),
        };

        if (lane.kind === LANE_TASK)
            lane.task = {
                name: this.nextName(), tid: data.next(), indent: data.next(), isOnPath: data.next() > 0,
            };
        for (let start = 0; boxes.count < lane.end;) {
            const name = this.nextName();
            const depth = data.next();
            const flags = data.next();
            const parent = lane.kind === LANE_MILESTONES ? NO_BOX : path[depth - 1] ?? NO_BOX;

            start += data.next();
            path[depth] = boxes.add(lane.task && !(flags & BOX_UNKNOWN) ? lane.task.name : name,
                parent, lane.row + depth, start, data.next());
            lane.rows = Math.max(lane.rows, depth + 1);
            this.readExtras(path[depth], flags, lane.kind === LANE_TASK);
        }
        this.lanes.push(lane);
    }

    /** @param {number} box @param {number} flags @param {boolean} isTask */
    readExtras(box, flags, isTask) {
        const { data } = this;
        const isMerged = (flags & HAS_COUNT) !== 0;

        this.lane[box] = this.lanes.length;
        this.flags[box] = flags;
        this.count[box] = isMerged ? data.next() : 1;
        this.busy[box] = isMerged ? data.next() : flags & BOX_UNKNOWN ? 0 : this.boxes.size[box];
        if (isMerged && isTask) {
            this.running[box] = data.next();
            this.runnable[box] = data.next();
        }
        this.inner[box] = flags & HAS_INNER ? data.next() : 0;
        this.state[box] = flags & HAS_STATE ? data.next() : 0;
        this.tid[box] = flags & HAS_TID ? data.next() : -1;
        this.detail[box] = flags & HAS_DETAIL ? this.nextName() : this.names.length - 1;
        if (!isMerged && this.state[box] === STATE_RUNNING)
            this.running[box] = this.busy[box];
        if (!isMerged && this.state[box] === STATE_RUNNABLE)
            this.runnable[box] = this.busy[box];
        this.hasMerged ||= !isTask && (flags & (HAS_COUNT | HAS_INNER)) !== 0;
    }

    /** @param {number} box */
    laneOf(box) {
        return this.lanes[this.lane[box]];
    }
}

// Lanes as a picture: their colours, labels and figures. boxes.c keeps the same rules.
import { COLOUR_FAILED, HATCHED, NO_BOX } from '../page/boxes.js';
import { startViewer } from '../page/input.js';
import { DOT, formatCount, formatCounted, formatDuration } from '../page/numbers.js';
import { formatTime } from './axis.js';
import { drawBackground } from './background.js';
import { BOX_END_MADE_UP, BOX_FAILED, BOX_LOWER_BOUND, BOX_ON_PATH } from './lanes.js';
import { BOX_REPEATED, BOX_START_MADE_UP, BOX_UNKNOWN } from './lanes.js';
import { LANE_LOG, LANE_TASK, LANE_WAITS, LANE_MILESTONES, Lanes } from './lanes.js';
import { COLOUR_ON_PATH, STATES, STATE_RUNNABLE } from './states.js';

/** What each kind of lane has. */
const CONTENTS = ['milestones', 'lines', 'gaps', 'runs', 'waits', 'calls', 'states'];
const COLOUR_MERGED = 0xb9b4ad;
const COLOUR_MILESTONE = 0x3f86e0;

class Timeline extends Lanes {
    /** @param {import('../page/data.js').PageData} data */
    constructor(data) {
        super(data);
        this.origin = data.setting('origin');
        this.searchedNames = data.names.length;
        this.nameType = '';
        this.extent = data.setting('extent');
        this.rows = data.setting('rows');
        this.growsUp = false;
        this.isInTimeOrder = true;
    }

    /** @param {number} box */
    kind(box) {
        return this.laneOf(box).kind;
    }

    /** @param {number} box */
    contents(box) {
        return this.laneOf(box).role > 0 ? 'steps' : CONTENTS[this.kind(box)];
    }

    /** @param {number} box */
    isNamed(box) {
        return this.boxes.name[box] < this.searchedNames;
    }

    /** @param {number} box */
    isInstant(box) {
        return this.kind(box) <= LANE_LOG;
    }

    /** @param {number} box */
    isRemark(box) {
        return this.kind(box) === LANE_LOG;
    }

    /** @param {number} box */
    isRepeated(box) {
        return (this.flags[box] & BOX_REPEATED) !== 0;
    }

    /** @param {number} box @param {boolean} isNarrow */
    mayLabelBeside(box, isNarrow) {
        return this.kind(box) !== LANE_TASK && (!isNarrow || this.isInstant(box) ||
            (this.flags[box] & (BOX_REPEATED | BOX_FAILED)) !== 0);
    }

    /** @param {number} box */
    keepsColour(box) {
        return this.state[box] > 0 || (this.flags[box] & BOX_FAILED) !== 0;
    }

    /** @param {number} box */
    colour(box) {
        if (this.flags[box] & BOX_UNKNOWN)
            return HATCHED;
        if (this.flags[box] & BOX_FAILED)
            return COLOUR_FAILED;
        if (this.state[box] > 0)
            return STATES[this.state[box]].colour;
        if (this.flags[box] & BOX_ON_PATH)
            return COLOUR_ON_PATH;
        if (this.kind(box) === LANE_MILESTONES)
            return COLOUR_MILESTONE;
        return this.isNamed(box) && !this.isRemark(box) ?
            this.data.colour(this.boxes.name[box]) : COLOUR_MERGED;
    }

    /** @param {number} box */
    label(box) {
        const count = this.count[box];
        const isTask = this.kind(box) === LANE_TASK;

        if (this.isNamed(box) && !isTask)
            return this.names[this.boxes.name[box]] +
                (count > 1 ? ` \u00d7${formatCount(count)}` : '');
        if (this.flags[box] & BOX_UNKNOWN)
            return 'unknown';
        if (isTask)
            return (count > 1 ? 'mostly ' : '') + STATES[this.state[box]].name;
        return count > 1 ? formatCounted(count, CONTENTS[this.kind(box)]) : 'unnamed';
    }

    /** @param {number} box */
    note(box) {
        if (this.isNamed(box) && this.flags[box] & BOX_UNKNOWN)
            return 'unknown';
        if (this.isInstant(box))
            return this.isRemark(box) ? '' : formatDuration(this.origin + this.boxes.start[box]);
        return (this.flags[box] & BOX_FAILED ? 'failed, ' : '') +
            (this.kind(box) === LANE_WAITS ? 'waited ' : '') +
            (this.flags[box] & BOX_LOWER_BOUND ? 'at least ' : '') +
            formatDuration(this.boxes.size[box]) +
            (this.isRepeated(box) && this.state[box] ?
                `, mostly ${STATES[this.state[box]].name}` : '');
    }

    /** @param {number} box */
    callFigures(box) {
        const { boxes, busy, inner, tid } = this;
        const children = boxes.children(box);
        const self = children.reduce((rest, child) =>
            rest - (this.count[child] > 1 ? busy[child] : boxes.size[child]), boxes.size[box]);
        const atLeast = this.flags[box] & BOX_LOWER_BOUND ? 'at least ' : '';

        return [
            children.length > 0 && `self ${atLeast}${formatDuration(self)}`,
            tid[box] >= 0 && `tid ${tid[box]}`,
            this.count[box] > 1 && `merged, busy for ${formatDuration(busy[box])}`,
            inner[box] > 0 && `${formatCounted(inner[box], 'calls')} inside not drawn`,
            this.names[this.detail[box]],
        ];
    }

    /** @param {number} box @param {{name: number, tid: number}} task */
    taskFigures(box, task) {
        const waker = this.names[this.detail[box]] + (this.tid[box] < 0 ? '' : ` ${this.tid[box]}`);
        const hasEnded = this.state[box] > STATE_RUNNABLE && !(this.flags[box] & BOX_END_MADE_UP);

        return [
            `${this.names[task.name]} ${task.tid}`.trim(),
            this.count[box] > 1 ?
                `${formatCount(this.count[box])} states merged: ${this.statesOf([box])}` :
                hasEnded && (waker ? `woken by ${waker.trim()}` : 'what woke it was not recorded'),
        ];
    }

    /** @param {number} box */
    figures(box) {
        const { task } = this.laneOf(box);
        const size = this.boxes.size[box];
        const start = this.origin + this.boxes.start[box];
        const isPrecise = size > 0 && size < start / 1000;

        return [
            !this.isInstant(box) && this.note(box),
            `at ${isPrecise ? formatTime(start, size, start) : formatDuration(start)}`,
            ...task ? this.taskFigures(box, task) : this.callFigures(box),
            this.flags[box] & BOX_START_MADE_UP && 'its start was not recorded',
            this.flags[box] & BOX_END_MADE_UP && 'its end was not recorded',
        ].filter(Boolean).join(', ');
    }

    /** What the task that ended a sleep was doing at that moment. @param {number} box */
    causeOf(box) {
        const { start, size } = this.boxes;
        const { task, section } = this.laneOf(box);
        const time = start[box] + size[box];

        for (const lane of task ? this.lanes : []) {
            if (lane.task?.tid !== this.tid[box] || lane.section !== section)
                continue;
            for (let other = lane.first; other < lane.end && start[other] <= time; other++)
                if (start[other] + size[other] >= time)
                    return other;
        }
        return NO_BOX;
    }

    /** @param {number[]} boxes of tasks */
    statesOf(boxes) {
        const sum = (/** @type {Float64Array} */ times) =>
            formatDuration(boxes.reduce((total, box) => total + times[box], 0));

        return `running ${sum(this.running)}, runnable ${sum(this.runnable)}`;
    }

    /** A match inside another adds nothing, and waits are summed apart. @param {number[]} matches */
    summarise(matches) {
        const outermost = this.boxes.outermost(matches);
        const states = outermost.filter((box) => this.kind(box) === LANE_TASK);
        const timeOf = (/** @type {boolean} */ ofWaits) => {
            const boxes = outermost.filter((box) =>
                this.kind(box) !== LANE_TASK && (this.kind(box) === LANE_WAITS) === ofWaits);
            const time = boxes.reduce((sum, box) => sum + this.busy[box], 0);
            const isBound = (ofWaits ? this.data.setting('waitsLeftOut') > 0 : this.hasMerged) ||
                boxes.some((box) => this.flags[box] & (BOX_LOWER_BOUND | BOX_UNKNOWN));

            return time > 0 ? (isBound ? 'at least ' : '') + formatDuration(time) : '';
        };
        // A task's runs are in a CPU's lane too.
        const sums = states.length > 0 ? [`tasks ${this.statesOf(states)}`] :
            [timeOf(false), timeOf(true) && `waited ${timeOf(true)}`].filter(Boolean);

        return (sums.length > 0 ? `: ${sums.join(DOT)}` : '') +
            (this.hasMerged ? `${DOT}not all that is merged can be searched` : '');
    }

    /** @param {import('../page/draw.js').Drawing} drawing */
    drawBackground(drawing) {
        drawBackground(drawing, this.lanes, this.origin);
    }
}

startViewer((data) => new Timeline(data));

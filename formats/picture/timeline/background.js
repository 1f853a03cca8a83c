// What a timeline has besides its boxes: the axis, the lines of milestones, titles and tasks' names.
import { add } from '../page/dom.js';
import { drawAxis } from './axis.js';
import { LANE_MILESTONES, ROLE_PATH } from './lanes.js';

/** Of a task's name, for each level, in units of the font's size. */
const INDENT = 2 / 3;

/** @typedef {import('../page/draw.js').Drawing} Drawing */
/** @typedef {import('./lanes.js').Lane} Lane */

/** @param {Drawing} drawing @param {Lane} lane */
function drawMilestones({ page, picture, layer }, lane) {
    const { start, row } = picture.boxes;
    let d = '';

    for (let box = lane.first, last = -1; box < lane.end; box++) {
        const x = Math.floor(page.x(start[box]));

        if (x !== last && start[box] >= page.from && start[box] <= page.to)
            d += `M${last = x}.5 ${page.y(row[box])}V${page.bottom}`;
    }
    add(layer, 'path', { class: 'milestone', d });
}

/** Behind what is on a critical path. @param {Drawing} drawing @param {number} row @param {number} rows */
function drawBand({ page, layer }, row, rows) {
    add(layer, 'rect',
        { class: 'path', y: page.y(row), width: page.width, height: rows * page.rowHeight });
}

/** @param {Drawing} drawing @param {Lane} lane */
function drawTitle({ page, layer }, lane) {
    const y = page.y(lane.row - 1);

    add(layer, 'path', { class: 'grid', d: `M0 ${y}.5H${page.width}` });
    add(layer, 'text', { class: 'quiet lane', x: page.margin, y: page.baseline(lane.row - 1) },
        lane.title);
}

/**
 * In the gutter, after a line for each ancestor. The tid is left out where room is short.
 * @param {Drawing} drawing @param {NonNullable<Lane['task']>} task @param {number} row
 */
function drawTaskName({ page, picture, layer }, task, row) {
    const gutter = page.left - page.margin;
    const step = Math.min(INDENT * page.fontSize, gutter / 24);
    const room = gutter - task.indent * step - 4;
    const name = picture.names[task.name];
    const text = add(layer, 'text',
        { class: 'beside task', x: page.margin + task.indent * step, y: page.baseline(row) },
        page.ruler.fit(name, room));
    let d = '';

    if (page.ruler.measure(`${name} ${task.tid}`) <= room)
        add(text, 'tspan', { class: 'quiet' }, ` ${task.tid}`);
    for (let level = 0; level < task.indent; level++)
        d += `M${Math.round(page.margin + level * step) + 2.5} ${page.y(row)}v${page.rowHeight}`;
    add(layer, 'path', { class: 'grid', d });
}

/** @param {Drawing} drawing @param {Lane[]} lanes @param {number} origin */
export function drawBackground(drawing, lanes, origin) {
    drawAxis(drawing.page, drawing.layer, origin);
    for (const lane of lanes) {
        if (lane.kind === LANE_MILESTONES)
            drawMilestones(drawing, lane);
        if (lane.row + lane.rows < drawing.firstRow || lane.row > drawing.lastRow + 1)
            continue;
        if (lane.role === ROLE_PATH)
            drawBand(drawing, lane.row - 1, lane.rows + 1);
        if (lane.task?.isOnPath)
            drawBand(drawing, lane.row, 1);
        if (lane.title)
            drawTitle(drawing, lane);
        if (lane.task)
            drawTaskName(drawing, lane.task, lane.row);
    }
}

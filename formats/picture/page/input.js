// Starts the viewer, and turns what the user does into changes of the view.
import { NO_BOX } from './boxes.js';
import { PageData } from './data.js';
import { acrossRows, alongRow } from './moves.js';
import { Page } from './page.js';
import { View } from './view.js';

/** Pixels that the pointer may move in a click. */
const DRAG_THRESHOLD = 4;

/** What each key does outside the search box. @param {View} view */
function keyActions(view) {
    const { page, picture: { boxes, growsUp } } = view;
    /** @type {(move: typeof alongRow, direction: 1 | -1) => () => void} */
    const arrow = (move, direction) => () => view.select(view.selected === NO_BOX ?
        Math.max(view.zoomed, 0) : move(boxes, view.selected, direction));
    const zoomIn = () => view.magnify(2, page.width / 2);
    const zoomOut = () => view.magnify(0.5, page.width / 2);

    return new Map(Object.entries({
        ArrowLeft: arrow(alongRow, -1),
        ArrowRight: arrow(alongRow, 1),
        ArrowUp: arrow(acrossRows, growsUp ? 1 : -1),
        ArrowDown: arrow(acrossRows, growsUp ? -1 : 1),
        Enter: () => view.zoomTo(view.selected),
        Backspace: () => view.zoomTo(boxes.parent[view.zoomed] ?? NO_BOX),
        Escape: () => {
            view.zoomTo(NO_BOX);
            view.find('');
        },
        n: () => view.stepToMatch(1),
        N: () => view.stepToMatch(-1),
        a: () => view.pan(-page.room / 4),
        d: () => view.pan(page.room / 4),
        w: zoomIn,
        '+': zoomIn,
        s: zoomOut,
        '-': zoomOut,
    }));
}

/** @param {View} view */
function listenToKeys(view) {
    const { input } = view.page;
    const actions = keyActions(view);

    addEventListener('keydown', (event) => {
        const isTyping = event.target === input;
        const isCommand = event.ctrlKey || event.metaKey || event.altKey;
        const pressesButton = event.target instanceof HTMLButtonElement && event.key === 'Enter';

        if (isCommand ? event.key === 'f' && !event.altKey : event.key === '/' && !isTyping) {
            input.focus({ preventScroll: true });
            input.select();
        } else if (isTyping && event.key === 'Enter') {
            view.stepToMatch(event.shiftKey ? -1 : 1);
        } else if (isTyping && event.key === 'Escape') {
            input.blur();
            view.find('');
        } else if (!isCommand && !pressesButton && actions.has(event.key) &&
                   (!isTyping || event.key === 'ArrowUp' || event.key === 'ArrowDown')) {
            if (event.target instanceof HTMLElement)
                event.target.blur();
            actions.get(event.key)?.();
        } else {
            return;
        }
        event.preventDefault();
    });
}

/** @param {View} view */
function listenToPointer(view) {
    const { svg } = view.page;
    const pointOf = (/** @type {MouseEvent} */ event) =>
        new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    const hover = (/** @type {number} */ box) => {
        view.hovered = box;
        view.describe();
    };
    let press = /** @type {{x: number, isDrag: boolean} | undefined} */ (undefined);

    svg.addEventListener('pointerdown', (event) => {
        const { top, bottom } = view.page.viewport;
        const { y } = pointOf(event);

        if (event.button === 0 && y >= top && y < bottom)
            press = { x: event.clientX, isDrag: false };
    });
    addEventListener('pointermove', (event) => {
        if (press && (press.isDrag || Math.abs(event.clientX - press.x) > DRAG_THRESHOLD)) {
            view.pan(press.x - event.clientX);
            press = { x: event.clientX, isDrag: true };
        } else {
            hover(view.drawing?.boxAt(pointOf(event)) ?? NO_BOX);
        }
    });
    addEventListener('pointerup', (event) => {
        const box = view.drawing?.boxAt(pointOf(event)) ?? NO_BOX;

        if (press && !press.isDrag && box !== NO_BOX)
            view.zoomTo(box);
        press = undefined;
    });
    addEventListener('pointercancel', () => { press = undefined; });
    svg.addEventListener('pointerleave', () => hover(NO_BOX));
    svg.addEventListener('wheel', (event) => {
        if (event.ctrlKey || event.metaKey)
            view.magnify(2 ** (-event.deltaY / 200), pointOf(event).x);
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY) && !view.isWhole)
            view.pan(event.deltaX);
        else
            return;
        event.preventDefault();
    }, { passive: false });
}

/** @param {View} view */
function listenToPage(view) {
    const { page } = view;

    page.input.addEventListener('input', () => view.find(page.input.value));
    page.resetButton.addEventListener('click', () => view.zoomTo(NO_BOX));
    page.previousButton.addEventListener('click', () => view.stepToMatch(-1));
    page.nextButton.addEventListener('click', () => view.stepToMatch(1));
    addEventListener('popstate', () => view.restore());
    addEventListener('scroll',
        () => view.drawing?.coversViewport ? page.followScroll() : view.draw());
    addEventListener('resize', () => {
        page.resize();
        view.draw();
    });
}

/** @param {(data: PageData) => import('./boxes.js').Picture} readPicture */
export function startViewer(readPicture) {
    const classes = document.documentElement.classList;

    classes.add('loading');
    history.scrollRestoration = 'manual';
    addEventListener('DOMContentLoaded', () => {
        // If this fails, the boxes that are in the file are shown.
        try {
            const data = new PageData();
            const view = new View(new Page(data, readPicture(data)));

            view.restore();
            listenToKeys(view);
            listenToPointer(view);
            listenToPage(view);
            classes.add('live');
        } finally {
            classes.remove('loading');
        }
    });
}

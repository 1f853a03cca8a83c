// Starts the viewer, and turns what the user does into changes of the view.
import { NO_BOX } from './boxes.js';
import { PageData } from './data.js';
import { acrossRows, alongRow } from './moves.js';
import { Page } from './page.js';
import { View } from './view.js';

/** Pixels that the pointer may move in a click. */
const DRAG_THRESHOLD = 12;

/** What each key does outside the search box. @param {View} view */
function keyActions(view) {
    const { page, picture: { boxes, growsUp } } = view;
    /** @type {(move: typeof acrossRows, direction: 1 | -1) => () => void} */
    const arrow = (move, direction) => () =>
        view.moveSelection((box) => move(boxes, box, direction, page));
    const zoomIn = () => view.magnifyByKey(2);
    const zoomOut = () => view.magnifyByKey(0.5);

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
        l: () => view.openList(view.hiddenAt(view.described)),
        c: () => view.select(view.causeOf(view.described)),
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
    const { input } = view.page.heading;
    const actions = keyActions(view);

    addEventListener('keydown', (event) => {
        const isTyping = event.target === input;
        const isCommand = event.ctrlKey || event.metaKey || event.altKey;
        const pressesButton = event.target instanceof HTMLButtonElement && event.key === 'Enter';

        if (isCommand ? event.key === 'f' && !event.altKey : event.key === '/' && !isTyping) {
            input.focus({ preventScroll: true });
            input.select();
        } else if (view.list && event.key === 'Escape') {
            view.closeList();
        } else if (view.list && (event.key === 'ArrowUp' || event.key === 'ArrowDown')) {
            view.list.moveFocus(event.key === 'ArrowUp' ? -1 : 1);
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
    // In Firefox, getScreenCTM() leaves out how far the page is scrolled.
    const pointOf = (/** @type {MouseEvent} */ event) => {
        const { left, top } = svg.getBoundingClientRect();

        return new DOMPoint(event.clientX - left, event.clientY - top);
    };
    const isOnControl = (/** @type {Event} */ event) => event.target instanceof HTMLElement;
    const boxAt = (/** @type {MouseEvent} */ event) =>
        isOnControl(event) ? NO_BOX : view.drawing?.boxAt(pointOf(event)) ?? NO_BOX;
    let press = /** @type {{x: number, box: number, isDrag: boolean} | undefined} */ (undefined);
    let pile = /** @type {number[]} */ ([]);

    svg.addEventListener('pointerdown', (event) => {
        const { top, bottom } = view.page.viewport;
        const { y } = pointOf(event);

        if (isOnControl(event))
            return;
        if (view.list)
            view.closeList();
        else if (event.button === 0 && y >= top && y < bottom)
            press = { x: event.clientX, box: boxAt(event), isDrag: false };
    });
    addEventListener('pointermove', (event) => {
        if (press && (press.isDrag || Math.abs(event.clientX - press.x) > DRAG_THRESHOLD)) {
            view.pan(press.x - event.clientX);
            press = { x: event.clientX, box: NO_BOX, isDrag: true };
        } else if (!press) {
            view.hover(boxAt(event));
        }
    });
    addEventListener('pointerup', () => {
        const box = press?.box ?? NO_BOX;

        pile = box === NO_BOX || view.search.matches.includes(box) ? [] : view.drawing?.pileOf(box) ?? [];
        if (box !== NO_BOX && pile.length === 0)
            view.zoomTo(box);
        press = undefined;
    });
    // If a list opened any sooner, the click that follows a tap would choose from it.
    svg.addEventListener('click', () => {
        if (pile.length > 0)
            view.openList(pile.splice(0));
    });
    addEventListener('pointercancel', () => { press = undefined; });
    svg.addEventListener('pointerleave', () => view.hover(NO_BOX));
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
    const { input, resetButton, previousButton, nextButton } = view.page.heading;

    input.addEventListener('input', () => view.find(input.value));
    resetButton.addEventListener('click', () => view.zoomTo(NO_BOX));
    previousButton.addEventListener('click', () => view.stepToMatch(-1));
    nextButton.addEventListener('click', () => view.stepToMatch(1));
    addEventListener('popstate', () => view.restore());
    addEventListener('scroll', () => view.followScroll());
    addEventListener('resize', () => view.followResize());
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

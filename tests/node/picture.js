// usage: node picture.js STEP...
//        node picture.js --serve REQUESTS REPLIES
// Opens flame graphs and timelines in $CHROMIUM, or else in $FIREFOX, does what a user would, and
// prints what is asked for. With --serve one browser serves many requests, each a step to a line,
// through two FIFOs; an empty request ends it.
//
//   open FILE[?QUERY][#VIEW], open-without-scripts FILE, open-on-phone FILE
//   go #VIEW, back, forward, reload, scroll PIXELS, tap NAME, click-at X NAME (as point)
//   click NAME, hover NAME, point X NAME (so many pixels from its left edge), button ID
//   drag PIXELS NAME, wheel PIXELS NAME (with Ctrl), press KEY..., type TEXT, paste TEXT
//   resize WIDTH [HEIGHT], screenshot FILE
//   frames      each wide box and its share of the picture's width
//   titles      each box's tooltip and colour, a line each
//   labels NAME what the boxes of that name say, and their colours
//   text ID     what that element says
//   texts CSS   what those elements say
//   matches     the wide boxes that the search marks
//   marks       the widths of the marks for narrow matches
//   address     the address after the file's name
//   spills      how many labels there are, and how many leave their box
//   overlaps    texts of the heading and the footer that meet a control or leave the window
//   edge        where the first box ends, in pixels
//   in-sight    which of the title, the first box, the selection and the details are in the window
//   seen        the first and the last wide box between the heading and the footer
//   scrolled    how far, in pixels
//   cause       whether a line leads to the box that ended this one
//   width ID    of that element, in pixels
//   look NAME   the fill and the stroke of each box of that name, and whether it is faded
'use strict';

const fs = require('node:fs/promises');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');
const { launchFirefox } = require('./firefox.js');

/** @typedef {import('playwright-core').Page} Page */
/** @typedef {Record<string, (page: Page, argument: string) => Promise<unknown>>} Steps */

/** @param {string} name */
const named = (name) => `g[data-name=${JSON.stringify(name)}]`;

/** The middle of a box. @param {Page} page @param {string} name */
async function placeOf(page, name) {
    const box = await page.evaluate((selector) =>
        document.querySelector(selector)?.getBoundingClientRect().toJSON(), `${named(name)} rect`);

    if (!box)
        throw new Error(`${name} is not drawn`);
    return { left: box.x, x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** For "12 name": moves to the box. @param {Page} page @param {string} argument */
async function moveFor(page, argument) {
    const [number, ...name] = argument.split(' ');
    const place = await placeOf(page, name.join(' '));

    await page.mouse.move(place.x, place.y);
    return { ...place, number: Number(number) };
}

/** Through the history of one page. @param {Page} page @param {number} steps */
function travel(page, steps) {
    return page.evaluate((delta) => new Promise((done, fail) => {
        addEventListener('popstate', () => done(undefined));
        setTimeout(fail, 15000, new Error('the history has no such entry'));
        history.go(delta);
    }), steps);
}

function visibleFrames() {
    const room = document.documentElement.getBoundingClientRect().width - 32;

    return [...document.querySelectorAll('#frames g[data-name] rect')].map((rect) => {
        const share = Math.round(100 * (rect.getBoundingClientRect().width + 1) / room);

        return `${rect.parentElement?.getAttribute('data-name')} ${share}%`;
    });
}

function countSpills() {
    const labels = [...document.querySelectorAll('#frames g[data-name] text:not(.beside)')];
    const spills = labels.filter((label) => {
        const text = label.getBoundingClientRect();
        const box = label.parentElement?.querySelector('rect')?.getBoundingClientRect();

        return !box || text.left < box.left || text.right > box.right;
    });

    return `${labels.length > 50 ? 'many' : labels.length} labels, ${spills.length} spill`;
}

function overlaps() {
    const controls = [...document.querySelectorAll('input, button')].map((control) =>
        control.getBoundingClientRect());

    return [...document.querySelectorAll('#heading .line, #legend text, #footer text')].filter((text) => {
        const box = text.getBoundingClientRect();

        return box.right > innerWidth || box.bottom > innerHeight || controls.some((control) => control.width > 0 &&
            box.right > control.left && box.top < control.bottom && box.bottom > control.top);
    }).map((text) => text.id || text.textContent);
}

function inSight() {
    return ['#title', '#frames g[data-name] rect', '#selected', '#details'].filter((selector) => {
        const box = document.querySelector(selector)?.getBoundingClientRect();

        return box && box.height > 0 && box.top >= 0 && box.bottom <= innerHeight;
    }).map((selector) => selector.split(' ')[0]);
}

function seen() {
    const [top, bottom] = ['#heading rect', '#footer rect'].map((selector) =>
        document.querySelector(selector)?.getBoundingClientRect() ?? new DOMRect());
    const names = [...document.querySelectorAll('#frames g[data-name] rect')].filter((rect) => {
        const box = rect.getBoundingClientRect();

        return box.top >= top.bottom && box.bottom <= bottom.top;
    }).map((rect) => rect.parentElement?.getAttribute('data-name'));

    return [names[0], names.at(-1)];
}

/** @param {Element[]} rects */
function looks(rects) {
    return rects.map((rect) => {
        const { fill, stroke, fillOpacity } = getComputedStyle(rect);

        return `${fill} ${stroke}${fillOpacity === '1' ? '' : ' faded'}`.replaceAll(', ', ',');
    });
}

/** @type {Steps} */
const ACTIONS = {
    go: (page, view) => page.evaluate((hash) => { location.hash = hash; }, view),
    back: (page) => travel(page, -1),
    forward: (page) => travel(page, 1),
    scroll: (page, pixels) => page.evaluate((y) => scrollBy(0, y), Number(pixels)),
    tap: (page, name) => placeOf(page, name).then(({ x, y }) => page.touchscreen.tap(x, y)),
    'click-at': (page, argument) =>
        moveFor(page, argument).then(({ left, y, number }) => page.mouse.click(left + number, y)),
    reload: (page) => page.reload(),
    click: (page, name) => placeOf(page, name).then(({ x, y }) => page.mouse.click(x, y)),
    hover: (page, name) => placeOf(page, name).then(({ x, y }) => page.mouse.move(x, y)),
    point: (page, argument) =>
        moveFor(page, argument).then(({ left, y, number }) => page.mouse.move(left + number, y)),
    button: (page, id) => page.locator(`#${id}`).click(),
    async drag(page, argument) {
        const { x, y, number } = await moveFor(page, argument);

        await page.mouse.down();
        await page.mouse.move(x + number, y, { steps: 2 });
        await page.mouse.up();
    },
    async wheel(page, argument) {
        const { number } = await moveFor(page, argument);

        await page.keyboard.down('Control');
        await page.mouse.wheel(0, number);
        await page.keyboard.up('Control');
    },
    async press(page, keys) {
        for (const key of keys.split(' '))
            await page.keyboard.press(key);
    },
    type: (page, text) => page.keyboard.type(text),
    paste: (page, text) => page.keyboard.insertText(text),
    resize(page, size) {
        const [width, height = 600] = size.split(' ').map(Number);

        return page.setViewportSize({ width, height });
    },
    screenshot: (page, path) => page.screenshot({ path }),
};

/** @type {Steps} */
const QUESTIONS = {
    frames: (page) => page.evaluate(visibleFrames),
    titles: (page) => page.locator('g[data-name]').evaluateAll((groups) => groups.map((group) =>
        `${group.firstChild?.textContent} ${group.children[1].getAttribute('fill')}`).join('\n')),
    labels: (page, name) => page.locator(named(name)).evaluateAll((groups) => groups.map((group) =>
        [...group.children].slice(1)
            .map((part) => part.getAttribute('fill') ?? part.textContent).join(' '))),
    text: (page, id) => page.evaluate((own) => [...document.getElementById(own)?.childNodes ?? []]
        .map((node) => node.nodeName === 'title' ? '' : node.textContent).join(''), id),
    texts: (page, selector) => page.locator(selector).allTextContents(),
    matches: (page) => page.locator('.match[data-name]').evaluateAll((groups) =>
        groups.map((group) => group.getAttribute('data-name'))),
    marks: async (page) =>
        (await page.locator('#narrow-matches').getAttribute('d'))?.match(/(?<=h)[\d.]+/g),
    // A pan reaches the address after a pause.
    address: (page) => page.waitForTimeout(250).then(() =>
        page.evaluate(() => location.search + location.hash)),
    spills: (page) => page.evaluate(countSpills),
    overlaps: (page) => page.evaluate(overlaps),
    edge: (page) => page.locator('#frames g rect').first().evaluate((rect) =>
        Math.round(rect.getBoundingClientRect().right)),
    'in-sight': (page) => page.evaluate(inSight),
    cause: async (page) => await page.locator('#cause').getAttribute('d') ? 'line' : 'no line',
    seen: (page) => page.evaluate(seen),
    scrolled: (page) => page.evaluate(() => Math.round(scrollY)),
    width: (page, id) =>
        page.locator(`#${id}`).evaluate((element) => Math.round(element.getBoundingClientRect().width)),
    look: (page, name) => page.locator(`${named(name)} rect`).evaluateAll(looks),
};

/** Steps whose effect comes with a later event. */
const DELAYED = ['open', 'open-on-phone', 'reload', 'go', 'back', 'forward', 'press', 'wheel', 'resize',
    'scroll', 'tap'];

/** @param {Page} page */
const settle = (page) => page.evaluate(() =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

const WINDOW = { width: 1200, height: 600 };
/** @type {Record<string, import('playwright-core').BrowserContextOptions>} */
const DEVICES = {
    open: { viewport: WINDOW },
    'open-without-scripts': { viewport: WINDOW, javaScriptEnabled: false },
    'open-on-phone': { viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true },
};

class Visitor {
    /** @param {import('playwright-core').Browser} browser */
    constructor(browser) {
        this.browser = browser;
        /** By the step that opens a file in it; made when first needed. */
        this.pages = /** @type {Record<string, Page>} */ ({});
        this.said = /** @type {string[]} */ ([]);
    }

    /** @param {string} verb @param {string} argument */
    async open(verb, argument) {
        const [file, view = ''] = argument.split(/(?=[?#])(.*)/);

        if (!this.pages[verb]) {
            this.pages[verb] = await this.browser.newPage(DEVICES[verb]);
            this.pages[verb].setDefaultTimeout(30000);
            this.pages[verb].on('pageerror', (error) => this.said.push(`error: ${error.message}`));
        }

        const page = this.pages[verb];

        await page.goto('about:blank');
        await page.setViewportSize(DEVICES[verb].viewport ?? WINDOW);
        await page.mouse.move(0, 0);
        await page.goto(pathToFileURL(file).href + view);
        return page;
    }

    /** @param {string[]} steps */
    async perform(steps) {
        let page = this.pages.open;

        try {
            for (const step of steps) {
                const [verb, ...words] = step.split(' ');
                const argument = words.join(' ');

                if (verb in DEVICES)
                    page = await this.open(verb, argument);
                else if (verb in ACTIONS)
                    await ACTIONS[verb](page, argument);
                else
                    this.said.push([await QUESTIONS[verb](page, argument)].flat().join(', '));
                if (DELAYED.includes(verb) && page !== this.pages['open-without-scripts'])
                    await settle(page);
            }
        } catch (error) {
            this.said.push(`error: ${error}`);
        }
        return this.said.splice(0).map((line) => `${line}\n`).join('');
    }
}

/** @param {string[]} words */
async function main(words) {
    const browser = await (process.env.CHROMIUM ?
        chromium.launch({ executablePath: process.env.CHROMIUM }) :
        launchFirefox(process.env.FIREFOX ?? ''));
    const visitor = new Visitor(browser);

    try {
        if (words[0] !== '--serve')
            process.stdout.write(await visitor.perform(words));
        for (let request; words[0] === '--serve' &&
            (request = await fs.readFile(words[1], 'utf8'));)
            await fs.writeFile(words[2], await visitor.perform(request.trimEnd().split('\n')));
    } finally {
        await browser.close();
    }
}

main(process.argv.slice(2));

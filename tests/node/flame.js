// usage: node flame.js FILE STEP...
// Opens a flame graph in Chromium, does what a user would, and prints what is asked for.
//
//   click NAME, hover NAME, press KEY, type TEXT, resize WIDTH, reset, without-scripts (first only)
//   frames      each visible frame and its share of the graph's width
//   text ID     what that element says
//   matches     the frames that the search marks
//   spills      how many labels there are, and how many leave their frame
//   edge        where the first frame ends, in pixels
//   in-sight    which of the title, the root and the details line are in the window
'use strict';

const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

/** @typedef {import('playwright-core').Page} Page */

/** @param {Page} page @param {string} name */
const frame = (page, name) => page.locator(`g[data-name=${JSON.stringify(name)}]:visible`).first();

function visibleFrames() {
    const groups = [...document.querySelectorAll('#frames g')];
    const width = (/** @type {Element} */ group) =>
        group.querySelector('rect')?.getBoundingClientRect().width ?? 0;

    return groups.filter((group) => width(group) > 0).map((group) =>
        `${group.getAttribute('data-name')} ${Math.round(100 * width(group) / width(groups[0]))}%`);
}

function countSpills() {
    const labels = [...document.querySelectorAll('#frames text')];
    const spills = labels.filter((label) => {
        const text = label.getBoundingClientRect();
        const box = label.parentElement?.querySelector('rect')?.getBoundingClientRect();

        return !box || text.left < box.left || text.right > box.right;
    });

    return `${labels.length > 50 ? 'many' : labels.length} labels, ${spills.length} spill`;
}

function inSight() {
    return ['#title', '#frames rect', '#details'].filter((selector) => {
        const box = document.querySelector(selector)?.getBoundingClientRect();

        return box && box.top >= 0 && box.bottom <= innerHeight;
    });
}

/** @param {Page} page */
const settle = (page) => page.evaluate(() =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** @type {Record<string, (page: Page, argument: string) => Promise<unknown>>} */
const ACTIONS = {
    click: (page, name) => frame(page, name).click(),
    hover: (page, name) => frame(page, name).hover(),
    press: (page, key) => page.keyboard.press(key),
    type: (page, text) => page.keyboard.type(text),
    reset: (page) => page.locator('#reset').click(),
    resize: (page, width) =>
        page.setViewportSize({ width: Number(width), height: 600 }).then(() => settle(page)),
};

/** @type {Record<string, (page: Page, argument: string) => Promise<unknown>>} */
const QUESTIONS = {
    frames: (page) => page.evaluate(visibleFrames),
    text: (page, id) => page.locator(`#${id}`).textContent(),
    matches: (page) => page.locator('.match').evaluateAll((groups) =>
        groups.map((group) => group.getAttribute('data-name'))),
    spills: (page) => page.evaluate(countSpills),
    edge: (page) => page.locator('#frames rect').first().evaluate((rect) =>
        Math.round(rect.getBoundingClientRect().right)),
    'in-sight': (page) => settle(page).then(() => page.evaluate(inSight)),
};

/** @param {string} file @param {string[]} steps */
async function main(file, steps) {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
    const javaScriptEnabled = steps[0] !== 'without-scripts';

    try {
        const page = await browser.newPage({
            viewport: { width: 1200, height: 600 },
            javaScriptEnabled,
        });

        page.on('pageerror', (error) => console.log(`error: ${error.message}`));
        await page.goto(pathToFileURL(file).href);
        for (const step of steps.slice(javaScriptEnabled ? 0 : 1)) {
            const [verb, ...words] = step.split(' ');

            if (verb in ACTIONS)
                await ACTIONS[verb](page, words.join(' '));
            else
                console.log([await QUESTIONS[verb](page, words.join(' '))].flat().join(', '));
        }
    } finally {
        await browser.close();
    }
}

main(process.argv[2], process.argv.slice(3));

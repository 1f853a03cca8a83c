// usage: node picture-speed.js PEER OURS
// Times two flame pages of the same stacks in Chromium, in turn, and prints medians in seconds:
// how long each takes to show, and how long a zoom and a keystroke take on ubt-flame's.
'use strict';

const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const ROUNDS = 7;

/**
 * Until the result is painted.
 * @param {import('playwright-core').Page} page
 * @param {() => Promise<unknown>} action
 */
async function time(page, action) {
    const start = performance.now();

    await action();
    await page.evaluate(() =>
        new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    return (performance.now() - start) / 1000;
}

/** @param {string[]} files */
async function main(files) {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
    const times = /** @type {number[][]} */ ([[], [], [], []]);

    try {
        const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });

        page.setDefaultTimeout(120000);
        for (let round = 0; round < ROUNDS; round++) {
            for (const [i, file] of files.entries()) {
                await page.goto('about:blank');
                times[i].push(await time(page, () => page.goto(pathToFileURL(file).href)));
            }
            // The root's first callee leaves much to draw, and one letter matches most names.
            await page.keyboard.press('ArrowUp');
            await page.keyboard.press('ArrowUp');
            times[2].push(await time(page, () => page.keyboard.press('Enter')));
            await page.keyboard.press('/');
            times[3].push(await time(page, () => page.keyboard.type('e')));
            if (!/#z=.*&s=e$/.test(page.url()))
                throw new Error(`the page did not zoom and search: ${page.url()}`);
        }
    } finally {
        await browser.close();
    }
    console.log(times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1].toFixed(3)).join(' '));
}

main(process.argv.slice(2));

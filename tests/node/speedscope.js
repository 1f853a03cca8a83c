// speedscope.js FILE...: opens each file in speedscope, in Chromium, and exports it again.
// Writes FILE.speedscope, with a tab-separated line for each frame that was drawn: the unit, the
// profile, the stack, and the start, duration and self weight; times are in nanoseconds.
// Fails if speedscope complains.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const url = require('node:url');
const { chromium } = require('playwright-core');

/**
 * @typedef {{type: string, frame: number, at: number}} FrameEvent
 * @typedef {{name: string, unit: string, events: FrameEvent[]}} Profile
 */

/**
 * @param {Profile} profile
 * @param {{name: string}[]} frames
 */
function describe(profile, frames) {
    const scale = profile.unit === 'microseconds' ? 1000 : 1;
    const unit = scale === 1 ? profile.unit : 'nanoseconds';
    /** @type {{stack: string, start: number, duration: number, below: number}[]} */
    const calls = [];
    /** @type {typeof calls} */
    const open = [];

    for (const event of profile.events) {
        const time = Math.round(event.at * scale);
        const top = open.at(-1);
        if (event.type === 'O') {
            const stack = (top ? `${top.stack};` : '') + frames[event.frame].name;
            const call = { stack, start: time, duration: 0, below: 0 };
            calls.push(call);
            open.push(call);
        } else if (top) {
            open.pop();
            top.duration = time - top.start;
            if (open.length > 0) open[open.length - 1].below += top.duration;
        }
    }
    return calls
        .map(({ stack, start, duration, below }) =>
            [unit, profile.name, stack, start, duration, `${duration - below}\n`].join('\t'))
        .join('');
}

/**
 * @param {import('playwright-core').Page} page
 * @param {string} file
 */
async function load(page, file) {
    await page.goto(url.pathToFileURL(require.resolve('speedscope/dist/release/index.html')).href);
    await page.setInputFiles('input[type=file]', file);
    await page.getByText('Left Heavy').waitFor();

    const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.keyboard.press('Control+s'),
    ]);
    /** @type {{profiles: Profile[], shared: {frames: {name: string}[]}}} */
    const saved = JSON.parse(fs.readFileSync(await download.path(), 'utf8'));
    return saved.profiles.map(profile => describe(profile, saved.shared.frames)).join('');
}

async function main() {
    const browser = await chromium.launch({
        executablePath: execFileSync('sh', ['-c', 'command -v chromium']).toString().trim(),
        args: ['--host-resolver-rules=MAP * ~NOTFOUND'],
    });

    try {
        const page = await browser.newPage({ offline: true, viewport: { width: 640, height: 200 } });
        page.on('console', message => {
            if (/^(ts=|Tried to|Frame "|Failed to load format)/.test(message.text())) {
                console.error(message.text());
                process.exitCode = 1;
            }
        });
        for (const file of process.argv.slice(2))
            fs.writeFileSync(`${file}.speedscope`, await load(page, file));
    } finally {
        await browser.close();
    }
}

main();

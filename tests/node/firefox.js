// Drives a stock Firefox through Marionette, its own protocol for WebDriver's commands. Playwright
// needs a patched build. The page has those of playwright's methods that picture.js needs for keys,
// the mouse and the history.
'use strict';

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs/promises');
const net = require('node:net');
const os = require('node:os');
const { setTimeout: sleep } = require('node:timers/promises');

/** Port 0 is any free one, which Firefox then writes to a file. */
const PREFERENCES = { 'marionette.port': 0, 'network.dns.disabled': true };
/** @type {Record<string, string>} */
const KEYS = { Backspace: '\ue003', Enter: '\ue006', Control: '\ue009', Escape: '\ue00c',
    ArrowUp: '\ue013', ArrowDown: '\ue015' };

/** Each is its length, a colon, and JSON. @param {net.Socket} socket */
async function* messagesOf(socket) {
    let bytes = Buffer.alloc(0);

    for await (const chunk of socket) {
        bytes = Buffer.concat([bytes, chunk]);
        for (let start; (start = bytes.indexOf(':') + 1) > 0;) {
            const end = start + parseInt(bytes.toString('latin1', 0, start));

            if (end > bytes.length)
                break;
            yield JSON.parse(bytes.toString('utf8', start, end));
            bytes = bytes.subarray(end);
        }
    }
}

/** @typedef {(command: string, parameters?: object) => Promise<any>} Send */

/** @param {string} profile @returns {Promise<Send>} */
async function connect(profile) {
    let port = '';

    for (let tries = 0; !port && tries < 1200; tries++)
        port = await fs.readFile(`${profile}/MarionetteActivePort`, 'utf8').catch(() => sleep(100, ''));

    const socket = net.connect(Number(port), '127.0.0.1');
    const messages = messagesOf(socket);

    await messages.next(); // the greeting
    return async (command, parameters = {}) => {
        const text = JSON.stringify([0, 1, command, parameters]);

        socket.write(`${Buffer.byteLength(text)}:${text}`);

        const [, , error, result] = (await messages.next()).value;

        if (error)
            throw new Error(`${command}: ${error.message}`);
        return result?.value;
    };
}

/** @param {Send} send */
function pageOf(send) {
    /** @type {(type: string, ...actions: object[]) => Promise<unknown>} */
    const act = (type, ...actions) =>
        send('WebDriver:PerformActions', { actions: [{ type, id: type, actions }] });
    /** @type {(type: string, key: string) => object} */
    const stroke = (type, key) => ({ type, value: KEYS[key] ?? key });
    /** @type {(keys: string[]) => Promise<unknown>} */
    const press = (keys) =>
        act('key', ...keys.flatMap((key) => [stroke('keyDown', key), stroke('keyUp', key)]));
    let pointer = { x: 0, y: 0 };
    /** @type {(x: number, y: number) => Promise<unknown>} */
    const move = (x, y) =>
        act('pointer', { type: 'pointerMove', ...(pointer = { x: Math.round(x), y: Math.round(y) }) });

    return {
        goto: (/** @type {string} */ url) => send('WebDriver:Navigate', { url }),
        reload: () => send('WebDriver:Refresh'),
        setViewportSize: (/** @type {object} */ size) => send('WebDriver:SetWindowRect', size),
        waitForTimeout: sleep,
        evaluate: (/** @type {Function} */ code, /** @type {unknown} */ argument = null) =>
            send('WebDriver:ExecuteScript', { script: `return (${code})(arguments[0])`, args: [argument] }),
        keyboard: {
            press: (/** @type {string} */ key) => press([key]),
            type: (/** @type {string} */ text) => press([...text]),
            down: (/** @type {string} */ key) => act('key', stroke('keyDown', key)),
            up: (/** @type {string} */ key) => act('key', stroke('keyUp', key)),
        },
        mouse: {
            move,
            click: (/** @type {number} */ x, /** @type {number} */ y) => move(x, y).then(() =>
                act('pointer', { type: 'pointerDown', button: 0 }, { type: 'pointerUp', button: 0 })),
            wheel: (/** @type {number} */ deltaX, /** @type {number} */ deltaY) =>
                act('wheel', { type: 'scroll', ...pointer, deltaX, deltaY }),
        },
        setDefaultTimeout() {},
        on() {},
    };
}

/** @param {string} program */
exports.launchFirefox = async (program) => {
    const profile = await fs.mkdtemp(`${os.tmpdir()}/firefox-`);

    await fs.writeFile(`${profile}/user.js`, Object.entries(PREFERENCES)
        .map(([name, value]) => `user_pref("${name}", ${value});\n`).join(''));

    const child = spawn(program, ['--headless', '--offline', '--marionette', '--profile', profile],
        { stdio: 'ignore', env: { ...process.env, HOME: profile } });
    const exit = once(child, 'exit');

    process.on('exit', () => child.kill());

    const send = await connect(profile);

    await send('WebDriver:NewSession');
    return /** @type {import('playwright-core').Browser} */ (/** @type {unknown} */ ({
        newPage: async () => pageOf(send),
        async close() {
            await send('Marionette:Quit');
            await exit;
            await fs.rm(profile, { recursive: true, maxRetries: 5 });
        },
    }));
};

// devtools.js FILE...: what the trace engine of Chrome DevTools makes of Trace Event files.
// Writes FILE.devtools, with a tab-separated line for each node of each thread's tree:
// category, process/thread, stack, and the start, duration and self time in nanoseconds.
const fs = require('node:fs');
const url = require('node:url');

/**
 * @typedef {{name: string, cat: string, ts: number, dur?: number}} Entry
 * @typedef {{entry: Entry, children: TreeNode[]}} TreeNode
 */

/** @param {Entry} entry */
function interval(entry) {
    const start = Math.round(entry.ts * 1000);
    return { start, duration: Math.round((entry.ts + (entry.dur ?? 0)) * 1000) - start };
}

/**
 * @param {string} track
 * @param {string} above
 * @param {Iterable<TreeNode>} nodes
 * @returns {string[]}
 */
function describe(track, above, nodes) {
    return [...nodes].flatMap(({ entry, children }) => {
        const stack = above + entry.name;
        const { start, duration } = interval(entry);
        const self = children.reduce((left, child) => left - interval(child.entry).duration, duration);
        const line = [entry.cat, track, stack, start, duration, self].join('\t') + '\n';
        return [line, ...describe(track, stack + ';', children)];
    });
}

async function main() {
    const path = require.resolve('@paulirish/trace_engine');
    const engine = await import(url.pathToFileURL(path).href);

    for (const file of process.argv.slice(2)) {
        const model = engine.TraceModel.Model.createWithAllHandlers();
        await model.parse(JSON.parse(fs.readFileSync(file, 'utf8')).traceEvents);

        const { Meta, Renderer } = model.parsedTrace().data;
        let text = '';
        for (const [pid, { threads }] of Renderer.processes) {
            const group = Meta.processNames.get(pid).args.name;
            for (const { name, tree } of threads.values())
                text += describe(`${group}/${name}`, '', tree.roots).join('');
        }
        fs.writeFileSync(`${file}.devtools`, text);
    }
}

// The engine names this class of the browser as it loads, and has no use for it here.
Object.assign(globalThis, { DOMRect: class {} });
main();

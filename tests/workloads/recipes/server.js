// The program of the manual's recipe for a node that is stopped by a signal. It never exits.

function serve() {
    let total = 0;
    for (let i = 0; i < 1000000; i++) total = (total * 31 + i) % 65521;
    process.exitCode = total > 0 ? 0 : 1;
    setImmediate(serve);
}

serve();

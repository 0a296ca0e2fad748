// Gives a WebPPL model its inputs, and records its answer and the time between the two.
const fs = require("fs");
let started;

module.exports = {
  start() {
    const inputs = JSON.parse(fs.readFileSync(process.env.JOB_INPUTS));
    started = performance.now();
    return inputs;
  },
  finish(answer) {
    const seconds = (performance.now() - started) / 1000;
    fs.writeFileSync(process.env.JOB_OUTPUT, JSON.stringify({ seconds, answer }));
  },
};

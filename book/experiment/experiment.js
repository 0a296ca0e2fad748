// The nonce experiment. STUDY, which assemble.py writes, holds the settings, trials and drawings.
"use strict";

const FORMAT = "speechacts-1";
const REFERENTS = ["r1", "r2", "r3"];

const byId = (id) => document.getElementById(id);
const template = (id) => byId(id).innerHTML;
const jsPsych = initJsPsych({ display_element: "game", override_safe_mode: true });
const { shuffle } = jsPsych.randomization;

// The address says who is taking part, and nothing else. The book's copy does not even read that.
const query = new URLSearchParams(STUDY.demo ? "" : location.search);
const participant = (query.get("PROLIFIC_PID") || query.get("workerId") || "").trim();

// ---- A session: planned in full at the start, and kept in the browser after every answer.

const KEY = JSON.stringify([FORMAT, location.pathname, STUDY.datapipe_id, STUDY.design, participant]);

function stored(use) {
  try {
    return STUDY.demo ? null : use(localStorage);
  } catch {
    return null; // A browser that forbids storage can still take part, but cannot resume.
  }
}
let session = stored((storage) => JSON.parse(storage.getItem(KEY)));
const remember = () => stored((storage) => storage.setItem(KEY, JSON.stringify(session)));
const forget = () => stored((storage) => storage.removeItem(KEY));

function newSession() {
  const themes = shuffle(Object.keys(STUDY.bodies));
  const dealt = shuffle(STUDY.trials.map((_, i) => themes[i % themes.length]));
  const unseen = shuffle([...STUDY.shapes.keys()]);
  const plan = shuffle(STUDY.trials).map((trial, i) => {
    const features = new Set(REFERENTS.flatMap((referent) => trial[referent]));
    const nonces = [...features].filter((name) => name.startsWith("nonce"));
    const shapes = Object.fromEntries(nonces.map((name) => [name, unseen.pop()]));
    return { ...trial, theme: dealt[i], order: shuffle(REFERENTS), shapes };
  });
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  const id = "s" + Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const started = new Date().toISOString();
  return { id, started, plan, answers: [], english: "", ended: false, sent: false };
}

// ---- The file: a row for each answer, with all that is needed to redraw the trial.

function exported() {
  // A spreadsheet runs a cell that starts like a formula. read_choices takes the apostrophe off.
  const risky = STUDY.file_type === "csv" && /^[=+\-@']/.test(participant);
  const rows = session.answers.map(({ response, rt, trial_type }, i) => {
    const trial = session.plan[i];
    return {
      format: FORMAT,
      session: session.id,
      participant: (risky ? "'" : "") + participant,
      started: session.started,
      design: STUDY.design,
      simulated: "no",
      finished: session.english ? "yes" : "no",
      english: session.english,
      trial: i + 1,
      condition: trial.condition,
      utterance: trial.utterance,
      choice: trial.order[response],
      ...Object.fromEntries(REFERENTS.map((referent) => [referent, trial[referent].join(" ")])),
      order: trial.order.join(" "),
      position: response + 1,
      theme: trial.theme,
      shapes: Object.entries(trial.shapes).map((pair) => pair.join(":")).join(" "),
      rt,
      trial_type, // DataPipe's default validation rejects a file without it.
    };
  });
  return new jsPsychModule.DataCollection(rows);
}

const filename = () => `session-${session.id}.${STUDY.file_type}`;

async function send() {
  try {
    const response = await fetch(STUDY.datapipe_url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({
        experimentID: STUDY.datapipe_id,
        filename: filename(),
        data: exported()[STUDY.file_type](),
      }),
      signal: AbortSignal.timeout(65000), // DataPipe itself gives up after a minute.
    });
    if ([201, 202].includes(response.status)) return null; // stored, or queued for storing
    const { error } = await response.json();
    // The name is this session's alone, so an earlier try arrived and only its reply was lost.
    return error?.endsWith("FILE_EXISTS") ? null : error || `status ${response.status}`;
  } catch {
    return "no reply from the server";
  }
}

// ---- The game, as a jsPsych timeline.

function picture(trial, referent, position) {
  const layers = [...trial[referent]]
    .sort()
    .map((name) => STUDY.clothes[name] ?? STUDY.shapes[trial.shapes[name]]);
  // The label gives only the place: a description would hand over the very words under study.
  return `<button class="picture" aria-label="Picture ${position + 1}">
    <svg viewBox="${STUDY.view}" aria-hidden="true">
      <g ${STUDY.pen}>${STUDY.bodies[trial.theme]}${layers.join("")}</g>
    </svg>${position + 1}</button>`;
}

function timeline() {
  const screen = (settings) => ({
    type: jsPsychHtmlButtonResponse,
    button_layout: "flex",
    enable_button_after: STUDY.pause_ms,
    on_start: () => (byId("hand-in").hidden = !session.answers.length),
    ...settings,
  });
  const rounds = session.plan.map((trial, i) =>
    screen({
      stimulus:
        element("p", { className: "round" }, `Round ${i + 1} of ${session.plan.length}`).outerHTML +
        element("p", { className: "heard" }, "The speaker says",
          element("strong", {}, `“${trial.utterance}”`), "Which one do they mean?").outerHTML,
      choices: trial.order,
      button_layout: "grid",
      button_html: (referent, position) => picture(trial, referent, position),
      on_finish: ({ response, rt, trial_type }) => {
        if (session.ended) return; // The participant stopped early, in this round.
        session.answers.push({ response, rt, trial_type });
        remember();
      },
    }),
  );
  const start = session.answers.length ? `Carry on after round ${session.answers.length}` : "Start";
  return [
    screen({ stimulus: template("instructions"), choices: [start] }),
    ...rounds.slice(session.answers.length),
    screen({
      stimulus: template("language"),
      choices: ["Yes", "No"],
      on_finish: ({ response }) => {
        if (!session.ended) session.english = ["yes", "no"][response];
      },
    }),
  ];
}

async function play() {
  session ??= newSession();
  remember();
  byId("page").replaceChildren();
  byId("stop").hidden = false;
  await jsPsych.run(timeline());
  byId("stop").hidden = true;
  session.ended = true;
  if (session.erased) {
    forget();
    return show("Your answers are erased", paragraph("Nothing was sent. You can close this page."));
  }
  remember();
  await handIn();
}

function stop(erased) {
  Object.assign(session, { ended: true, erased });
  byId("stopping").close();
  jsPsych.abortExperiment();
}

byId("stop").onclick = () => byId("stopping").showModal();
byId("carry-on").onclick = () => byId("stopping").close();
byId("hand-in").onclick = () => stop(false);
byId("erase").onclick = () => stop(true);
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || byId("stopping").open) return;
  document.querySelectorAll(".picture")[["1", "2", "3"].indexOf(event.key)]?.click();
});

// ---- The pages before and after the game. Strings go in as text, never as markup.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}
const paragraph = (...children) => element("p", {}, ...children);
const button = (label, onclick, className = "") => element("button", { onclick, className }, label);
const actions = (...children) => element("p", { className: "actions" }, ...children);
const copy = (id) => byId(id).content.cloneNode(true);

function show(title, ...children) {
  byId("page").replaceChildren(element("h1", {}, title), ...children.filter(Boolean));
  byId("page").focus();
}

async function handIn() {
  let problem = null;
  if (STUDY.datapipe_id && !session.sent) {
    show("Saving your answers", paragraph("Please keep this page open."));
    problem = await send();
    session.sent = !problem;
    remember();
  }
  ending(problem);
}

function ending(problem) {
  const download = () => {
    exported().localSave(STUDY.file_type, filename());
    session.downloaded = true;
    remember();
    ending(problem);
  };
  const again = () => {
    forget();
    location.reload();
  };
  const message = STUDY.demo
    ? "Nothing was sent. You can download the file that a researcher would receive."
    : session.sent
      ? "Your answers are saved."
      : problem
        ? `Sending failed (${problem}). Try again, or download your answers and send us the file.`
        : "Please download your answers and send us the file.";
  const safe = session.sent || session.downloaded || STUDY.demo;
  const complete = safe && session.english;
  const link = { className: "button", href: STUDY.completion_url, target: "_top" };
  show(
    problem ? "Your answers are not saved yet" : "Thank you",
    paragraph(message),
    complete && STUDY.completion_code &&
      paragraph("Your completion code is ", element("strong", {}, STUDY.completion_code)),
    actions(
      problem && button("Try again", handIn),
      !session.sent && button("Download my answers", download, problem ? "quiet" : ""),
      complete && STUDY.completion_url && element("a", link, "Complete the study"),
      safe && !participant && button("Start a new session", again, "quiet"),
    ),
    STUDY.contact && paragraph(`Contact: ${STUDY.contact}`),
    copy("debrief"),
  );
}

if (query.get("assignmentId") === "ASSIGNMENT_ID_NOT_AVAILABLE") {
  show("This is a preview", paragraph("Accept the task to take part."));
} else if (session?.ended) {
  handIn();
} else if (session) {
  play();
} else {
  // No focus is taken here: inside the book, that would scroll the chapter down to this frame.
  const decline = () => show("Thank you", paragraph("Nothing was recorded. You can close this page."));
  byId("page").append(
    copy("consent"),
    STUDY.demo
      ? actions(button("Play", play))
      : actions(button("I agree to take part", play), button("I do not agree", decline, "quiet")),
  );
}

// How much is named and what is left, the spot check's result, and export.

import { tell } from "../answers.js";
import { confirmed, during } from "../dialogs.js";
import { button, counted, el, fill, heading, number } from "../dom.js";
import { get, post } from "../server.js";
import { STATUS } from "../stage.js";

const MEANING = {
  confirmed: "by you",
  imported: "from the photos' own regions",
  named: "safe without review",
  suggested: "need a look",
  unknown: "no name yet",
};

const share = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function precision({ checked, right, low, high }) {
  if (!checked)
    return "Check named faces, drawn at random, to learn how many are right in this collection.";
  return (
    `${number(right)} of ${number(checked)} right: ${share(right / checked)}. ` +
    `With 95% confidence, ${share(Math.max(low, 0))} to ${share(high)} of the named faces are right.`
  );
}

export async function overview(root, _, listen) {
  async function show() {
    const totals = await get("overview");
    const sizes = [
      counted(totals.photos, "photo"),
      counted(totals.faces, "face"),
      counted(totals.people, "person", "people"),
    ];
    if (totals.photos_missing) sizes.push(`${counted(totals.photos_missing, "photo")} missing`);
    fill(
      root,
      heading("Overview", el("p.quiet", {}, sizes.join(" · "))),
      progress(totals),
      el(
        "div.cards",
        {},
        task(
          "#queue",
          counted(totals.questions, "question"),
          "Each answer also settles related faces.",
        ),
        task(
          "#unknown",
          counted(totals.groups, "unknown group"),
          "Faces that recur, though no caption names them.",
        ),
        task(
          "#merges",
          counted(totals.merges, "proposed merge"),
          "Two spellings that may be one person.",
        ),
      ),
      el("div.cards", {}, spotCheck(totals, show), exporting(totals)),
    );
  }
  listen("spread", show);
  await show();
}

function progress(totals) {
  const statuses = Object.keys(STATUS).filter((status) => status !== "imported" || totals.imported);
  const settled = totals.confirmed + totals.imported + totals.named;
  return el(
    "section.card",
    {},
    el("h2", {}, `${number(settled)} of ${counted(totals.faces, "face")} are settled`),
    el(
      "div.shares",
      { "aria-hidden": "true" },
      statuses.map(
        (status) => totals[status] && el(`span.${status}`, { style: { flexGrow: totals[status] } }),
      ),
    ),
    el(
      "dl.legend",
      {},
      statuses.map((status) =>
        el(
          "div",
          {},
          el("dt", {}, el(`span.dot.${status}`), STATUS[status]),
          el("dd.figure", {}, number(totals[status])),
          el("dd.quiet", {}, MEANING[status]),
        ),
      ),
    ),
  );
}

const task = (href, title, text) =>
  el("a.card.task", { href }, el("h2", {}, title), el("p.quiet", {}, text));

function spotCheck({ check, named }, show) {
  async function restart() {
    const lines = ["The tally starts again from nothing. Your answers stay."];
    if (await confirmed("Start a new spot check?", lines, "Start again")) {
      await post("restart-check");
      await show();
    }
  }
  return el(
    "section.card",
    {},
    el("h2", {}, "Spot check"),
    el("p", {}, precision(check)),
    el(
      "div.buttons",
      {},
      named &&
        el("a.button.primary", { href: "#check" }, check.checked ? "Check more" : "Start checking"),
      check.checked && button("Start again…", restart),
    ),
  );
}

function exporting({ root }) {
  const download = (file, label) =>
    el("a.button", { href: `download/${file}`, download: file }, label);
  return el(
    "section.card",
    {},
    el("h2", {}, "Export"),
    el(
      "p",
      {},
      "Sidecars bring the named and confirmed faces to your photo tools. The photos themselves stay as they are.",
    ),
    el(
      "div.buttons",
      {},
      button("Write sidecars…", () => writeSidecars(root), "primary"),
      download("faces.csv", "CSV"),
      download("faces.jsonl", "JSON Lines"),
      download("decisions.json", "Your answers"),
    ),
  );
}

async function writeSidecars(folder) {
  const plan = await during("Comparing with the sidecars on disk", post("sidecars"));
  const lines = [
    plan.files &&
      `In ${folder}: ${counted(plan.added, "name")} to add, and ${number(plan.removed)} of ours to take back.`,
    plan.unchanged && `${counted(plan.unchanged, "sidecar is", "sidecars are")} up to date.`,
    ...problems(plan),
  ].filter(Boolean);
  const title = plan.files
    ? `Write ${counted(plan.files, "sidecar")}?`
    : "There is nothing to write";
  if (!(await confirmed(title, lines, plan.files && "Write"))) return;
  const done = await during("Writing sidecars", post("sidecars", { write: true }));
  const outcome = `Wrote ${counted(done.files, "sidecar")}.`;
  if (done.skipped) await confirmed(outcome, problems(done));
  else tell(outcome);
}

const problems = ({ skipped, conflicts, examples }) =>
  [
    skipped && `${counted(skipped, "photo")} left out.`,
    conflicts && `${counted(conflicts, "face")} with another tool's name beside ours.`,
    ...examples,
  ].filter(Boolean);

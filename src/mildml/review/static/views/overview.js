// How much is named and what is left, the spot check's result, and export.

import { confirmed, during } from "../dialogs.js";
import { button, counted, el, fill, heading, number } from "../dom.js";
import { live } from "../input.js";
import { tell } from "../notice.js";
import { get, post } from "../server.js";

// Every face is in exactly one of these. The first four are settled.
const SHARES = [
  ["confirmed", "Confirmed", "by you"],
  ["imported", "Imported", "from the photos' own regions"],
  ["named", "Named", "safe without review"],
  ["nobody", "Left unknown", "by you"],
  ["suggested", "To review", "waiting for your answer"],
  ["unknown", "No name yet", "nothing to suggest"],
];

const share = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function precision({ checked, right, low, high }) {
  if (!checked)
    return "Check named faces, drawn at random, to learn how many are right in this collection.";
  return (
    `${number(right)} of ${number(checked)} right: ${share(right / checked)}. ` +
    `With 95% confidence, ${share(Math.max(low, 0))} to ${share(high)} of the named faces are right.`
  );
}

export async function overview(root) {
  const sizes = el("p.quiet");
  const body = el("div.sections.harmless");
  const show = live(
    () => get("overview"),
    (totals) => {
      sizes.textContent = [
        counted(totals.photos, "photo"),
        counted(totals.faces, "face"),
        counted(totals.people, "person", "people"),
        totals.photos_missing && `${counted(totals.photos_missing, "photo")} missing`,
      ]
        .filter(Boolean)
        .join(" · ");
      fill(
        body,
        invitation(totals),
        progress(totals),
        el("div.cards", {}, spotCheck(totals, show), exporting(totals)),
      );
      return false;
    },
  );
  fill(root, heading("Overview", sizes), body);
  await show();
  return show;
}

function invitation({ shares, groups, pairs }) {
  const hasWork = shares.suggested > 0 || pairs > 0;
  const title = shares.suggested
    ? `${counted(shares.suggested, "face is", "faces are")} waiting for you`
    : hasWork
      ? "Some names are in doubt"
      : "Nothing is left to review";
  return el(
    "section.card.invitation",
    {},
    el(
      "div",
      {},
      el("h2", {}, title),
      el(
        "p.quiet",
        {},
        hasWork
          ? "You check a whole photo or a whole person at a time, and each answer settles other faces too. Stop when you like: everything is saved, and can be undone."
          : "You can still name any face in its photo.",
      ),
      el(
        "p.shortcuts",
        {},
        groups && el("a", { href: "#unknown" }, counted(groups, "recurring stranger")),
        pairs && el("a", { href: "#merges" }, `${counted(pairs, "doubt")} about who is who`),
      ),
    ),
    hasWork && el("a.button.primary", { href: "#queue" }, "Start reviewing"),
  );
}

function progress({ shares, faces }) {
  const shown = SHARES.filter(
    ([kind]) => shares[kind] || (kind !== "imported" && kind !== "nobody"),
  );
  return el(
    "section.card",
    {},
    el(
      "h2",
      {},
      `${number(faces - shares.suggested - shares.unknown)} of ${counted(faces, "face is", "faces are")} settled`,
    ),
    el(
      "div.shares",
      { "aria-hidden": "true" },
      shown.map(
        ([kind]) => shares[kind] && el(`span.${kind}`, { style: { flexGrow: shares[kind] } }),
      ),
    ),
    el(
      "dl.legend",
      {},
      shown.map(([kind, title, meaning]) =>
        el(
          "div",
          {},
          el("dt", {}, el(`span.dot.${kind}`), title),
          el("dd.figure", {}, number(shares[kind])),
          el("dd.quiet", {}, meaning),
        ),
      ),
    ),
  );
}

function spotCheck({ check, shares }, show) {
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
      shares.named &&
        el("a.button", { href: "#check" }, check.checked ? "Check more" : "Start checking"),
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
      button("Write sidecars…", () => writeSidecars(root)),
      download("faces.csv", "CSV"),
      download("faces.jsonl", "JSON Lines"),
      download("decisions.json", "Your decisions"),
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

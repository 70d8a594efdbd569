// People who may be one, and names that may be two people's.

import { decide } from "../decisions.js";
import { counted, el, empty, fill, heading } from "../dom.js";
import { live, turn } from "../input.js";
import { pairCard } from "../questions/pair.js";
import { get } from "../server.js";

export const pairCards = (pairs, refresh) =>
  pairs.map((pair) =>
    pairCard(pair, (path, body) =>
      turn(async () => {
        await decide(path, body);
        await refresh();
        document.querySelector("h1").focus({ preventScroll: true });
      }),
    ),
  );

export async function pairs(root) {
  const count = el("p.quiet");
  const list = el("div.pairs");
  const show = live(
    () => get("pairs"),
    ({ total, pairs }) => {
      count.textContent = `${counted(total, "pair")}, likeliest first`;
      fill(list, total ? pairCards(pairs, show) : empty("No merge or split is in doubt"));
    },
  );
  fill(root, heading("One person or two?", count), list);
  await show();
  return show;
}

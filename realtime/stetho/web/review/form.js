// The model's verdicts, and beside each what the listener makes of it.
import { capitalised, field, fill, h } from "../app/static/kit.js";

const LONGEST_NOTE = 5000;

function choicesFor({ words, verdict }) {
  const heard = { present: `${words} heard`, absent: `no ${words} heard` };
  const opposite = verdict === "present" ? "absent" : "present";
  const stances =
    verdict === "unsure"
      ? Object.entries(heard).map(([value, text]) => [value, capitalised(text)])
      : [[verdict, `Agree: ${heard[verdict]}`], [opposite, `Disagree: ${heard[opposite]}`]];
  return [...stances, ["unsure", "Cannot tell"]];
}

function question(draft, finding, signs) {
  const { name, words, verdict, text, label, marginal, optional } = finding;
  const look = marginal ? ".present.marginal" : optional && verdict === "unsure" ? "" : `.${verdict}`;
  const answer = (value) => draft.change((own) => (value ? (own.verdicts[name] = value) : delete own.verdicts[name]));
  const choice = ([value, wording]) => h("label", {}, h("input", { type: "radio", name, value, onchange: () => answer(value) }), wording);
  const takeBack = () => (answer(null), group.querySelector("input").focus());
  const clear = h("button.plain.clear", { onclick: takeBack, "aria-label": `Clear your answer on ${words}` }, "Clear");
  const clash = h("p.notice.caution", {}, `You have marked ${words}, but say that none is heard. Those marks stay out of the labels.`);
  const group = h(
    "fieldset.question",
    {},
    h("legend", {}, capitalised(words)),
    h(`p.verdict${look}`, {}, h("b", {}, "Model: "), h("span", { "aria-hidden": true }, `${marginal ? "△" : signs[verdict]} `), text),
    label != null && h("p.verdict", {}, h("b", {}, "Label: "), label ? words : `no ${words}`),
    h(".choices", {}, choicesFor(finding).map(choice), clear),
    clash,
  );
  const draw = () => {
    const given = draft.own.verdicts[name];
    for (const input of group.querySelectorAll("input")) input.checked = input.value === given;
    clear.hidden = !given;
    clash.hidden = given !== "absent" || !draft.own.marks.some((mark) => mark.type === name);
  };
  draft.addEventListener("change", draw);
  draw();
  return group;
}

export function opinionForm(draft, about) {
  const listener = h(".row.listener");
  const state = h("span.quiet", { role: "status" });
  const problem = h(".notice.problem", { role: "alert", hidden: true });
  const oninput = () => draft.own.listener && draft.change((own) => (own.note = note.value), { typing: true });
  const note = h("textarea", { rows: 2, maxlength: LONGEST_NOTE, oninput, onbeforeinput: (event) => draft.own.listener || (event.preventDefault(), draft.askWho()) });
  const change = h("button.plain", { onclick: () => draft.askWho() }, "Someone else");
  const named = h("span.grow");
  const drawListener = () => {
    const name = draft.own.listener;
    fill(named, name ? ["As ", h("b", {}, h("bdi", {}, name))] : h("span.quiet", {}, "Kept beside the model's, never over it."));
    change.hidden = !name;
    note.value = draft.own.note;
  };
  draft.addEventListener("listener", drawListener);
  draft.addEventListener("state", () => {
    state.textContent = draft.state;
    fill(problem, draft.problem && [h("span.grow", {}, draft.problem), h("button", { onclick: () => draft.save() }, "Try again")]).hidden = !draft.problem;
  });
  drawListener();
  return h(
    "section.card",
    {},
    h(
      "fieldset.stack",
      { disabled: Boolean(about.opinions_fault), "aria-label": "Your opinion" },
      h("", {}, h(".page-head", {}, h("h2", {}, "Your opinion"), state), fill(listener, named, change)),
      problem,
      about.findings.map((finding) => question(draft, finding, about.signs)),
      about.caveat && h("p.quiet", {}, `Where nothing was heard, ${about.caveat.toLowerCase()}`),
      field("Your note", note),
    ),
  );
}

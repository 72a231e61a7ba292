// Small comforts. Every page works without them.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const select of document.querySelectorAll("[data-fill-zone] [name=timezone]")) {
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

// The sign-up form's folded schedule says what it holds.
const when = document.getElementById("when");
if (when) {
  const form = when.closest("form");
  const chosen = (name) => form.elements[name].selectedOptions[0].text;
  const describe = () => {
    const day = form.elements.frequency.value === "daily" ? "day" : chosen("weekday");
    when.textContent = `Every ${day} at ${chosen("hour")}, ${chosen("timezone")}`;
  };
  form.addEventListener("change", describe);
  describe();
}

// On a phone, the reason why a form was refused may lie below the screen.
document.querySelector("main form .error[role=alert]")?.scrollIntoView({ block: "nearest" });

// A browser may load a link before anyone has chosen to open it.
const vote = document.querySelector("[data-send-when-shown]");
if (vote) {
  const send = () => document.visibilityState === "visible" && !document.prerendering && htmx.trigger(vote, "shown");
  for (const event of ["visibilitychange", "prerenderingchange"]) document.addEventListener(event, send);
  window.addEventListener("load", send);
}

// After a vote its button undoes it, so the second half of a double tap must not count.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.closest("form button") && event.preventDefault(),
  true,
);

// After Back, a browser fills the form in again, but not what we showed about it.
window.addEventListener("pageshow", () =>
  setTimeout(() => {
    for (const part of document.querySelectorAll("[hx-trigger*=restored]")) {
      const isChanged = (field) => field.value !== field.defaultValue || field.checked !== field.defaultChecked;
      if ([...part.querySelectorAll("input, textarea")].some(isChanged)) htmx.trigger(part, "restored");
    }
  }),
);

// A note's form is fetched into its card, so Back would not bring back what was typed in it.
window.addEventListener("beforeunload", (event) => {
  const isUnkept = ({ elements: { note, was_note } }) => note.value.trim() !== was_note.value.trim();
  if ([...document.querySelectorAll(".form-of .collecting")].some(isUnkept)) event.preventDefault();
});

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.maxBytes) return;
  input.setCustomValidity(input.files[0]?.size > input.dataset.maxBytes ? input.dataset.tooLarge : "");
  input.reportValidity();
});

for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}

for (const menu of document.querySelectorAll(".menu")) {
  document.addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
}

const trouble = document.getElementById("trouble");
const usualTrouble = trouble.textContent;
const showTrouble = (words) => Object.assign(trouble, { textContent: words, hidden: !words });
document.addEventListener("htmx:afterOnLoad", ({ detail: { xhr, successful } }) => {
  const isRefusal = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  showTrouble(isRefusal ? xhr.responseText : successful ? "" : usualTrouble);
});
document.addEventListener("htmx:sendError", () => showTrouble(usualTrouble));

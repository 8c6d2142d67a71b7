// Shows the page that the address names, and hands each answer to its panel.

import { Page } from "./page.js";
import { server } from "./server.js";

const pages = [...document.querySelectorAll(".page")].map((element) => new Page(element));
const panels = new Map(pages.flatMap((page) => page.panels).map((panel) => [panel.tool, panel]));
const peek = document.querySelector(".peek");
let current;

function navigate() {
  const hadFocus = current?.element.contains(document.activeElement);
  current = pages.find((page) => `#${page.name}` === location.hash) ?? pages[0];
  for (const page of pages) page.element.hidden = page !== current;
  for (const link of document.querySelectorAll("[data-pages]")) {
    link.ariaCurrent = link.dataset.pages.split(" ").includes(current.name) ? "page" : null;
  }
  if (hadFocus) current.element.querySelector("[aria-current]")?.focus();
  document.title = `${current.element.dataset.title} · holdsup`;
  current.open();
  updatePeek();
}

// On a narrow screen the result is below the form, so a bar keeps its gist in view.
function updatePeek() {
  const { main } = current;
  peek.hidden = main.element.getBoundingClientRect().top < innerHeight - 80;
  const lights = main.state === "done" ? [...main.element.querySelectorAll(".lights")] : [];
  const words = lights.length === 1 ? [...lights[0].querySelectorAll("b")].map((word) => word.cloneNode(true)) : [];
  peek.firstElementChild.replaceChildren(...(words.length ? words : [main.find(".status").textContent]));
}

for (const button of document.querySelectorAll("[data-to-result]")) {
  button.addEventListener("click", () => current.reveal(current.main));
}
addEventListener("hashchange", navigate);
for (const event of ["scroll", "resize", "input", "click"]) addEventListener(event, updatePeek, { passive: true });
navigate();
server.connect({
  onWelcome: () => current.open(),
  onLost: () => pages.forEach((page) => page.disconnect()),
  onAnswer: (message) => {
    panels.get(message.tool).receive(message);
    updatePeek();
  },
});

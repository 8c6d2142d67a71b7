// One tool's result. Each change of the inputs is a new revision, and answers to any other are dropped.

import { loadPlots } from "./plots.js";
import { server } from "./server.js";

const STATUS = {
  working: "Working…",
  stopping: "Stopping…",
  cancelled: "Cancelled.",
  done: "Up to date",
  error: "No result.",
  wanting: "Waiting for your data.",
  offline: "Not connected.",
};

export class Panel {
  revision = 0;

  constructor(element, form) {
    this.element = element;
    this.form = form;
    this.tool = element.dataset.tool;
    this.isLive = !("onRequest" in element.dataset);
    this.isCompanion = "companion" in element.dataset;
    this.find("[data-cancel]").addEventListener("click", () => this.cancel());
    this.find("[data-mend]").addEventListener("click", () => this.culprit.focus());
    this.find("[data-close]")?.addEventListener("click", () => {
      this.outdate("idle");
      form.element.querySelector("[data-run]").focus();
    });
    element.addEventListener("click", (event) => {
      const link = event.target.closest("a[download]");
      if (link) {
        event.preventDefault();
        this.download(link);
      }
      if (event.target.matches("[data-copy]")) this.copy(event.target);
    });
  }

  find(selector) {
    return this.element.querySelector(selector);
  }

  get state() {
    return this.element.dataset.state;
  }

  show(state) {
    const isBusy = state === "working" || state === "stopping";
    const hadFocus = this.find(".panel-head").contains(document.activeElement);
    const hasAnswer = this.find("[data-part=finding]").hasChildNodes();
    this.element.dataset.state = state;
    this.find(".status").textContent =
      STATUS[state] ?? (hasAnswer ? "Out of date: the inputs have changed." : "Not run yet.");
    this.find("[data-again]").hidden = !(state === "cancelled" || (state === "idle" && !this.isLive));
    this.find(".problem").hidden = true;
    if (state !== "stopping") this.find("progress").hidden = this.find("[data-cancel]").hidden = true;
    if (this.isCompanion) this.element.hidden = state === "idle" || state === "offline";
    if (hadFocus && !isBusy) this.element.focus({ preventScroll: true });
  }

  // From this moment, what is on screen is not the result of the inputs.
  outdate(state) {
    if (this.state === "working") server.request({ tool: this.tool, action: "cancel" });
    this.revision += 1;
    this.find(".answer").inert = true;
    this.show(state);
  }

  ask(action) {
    server.request({ tool: this.tool, action, revision: this.revision, values: this.form.values() });
  }

  cancel() {
    server.request({ tool: this.tool, action: "cancel" });
    this.show("stopping");
  }

  receive(message) {
    if (message.revision !== this.revision) return;
    if ("preview" in message) {
      this.form.showPreview(message.preview);
      this.form.offer(message.offers);
    }
    if (message.progress && this.state === "working") this.advance(message.progress);
    if ("finding" in message) {
      const folds = () => [...this.element.querySelectorAll("details")];
      const wereOpen = folds().map((fold) => fold.open);
      // Holding the height keeps the page from jumping while the details follow.
      this.find("[data-part=details]").style.minHeight = `${this.find("[data-part=details]").offsetHeight}px`;
      this.fill({ finding: message.finding, downloads: message.downloads, details: "" });
      folds().forEach((fold, index) => (fold.open = wereOpen[index]));
      this.find(".answer").inert = false;
      this.form.forgive();
    }
    if ("details" in message) {
      this.fill({ details: message.details });
      this.find("[data-part=details]").style.minHeight = "";
    }
    if (message.end === "error") this.fail(message.field, message.error);
    else if (message.end === "cancelled") this.clear("cancelled");
    else if (message.end) {
      if (message.end === "idle") this.form.forgive();
      this.show(message.end);
    }
  }

  fill(parts) {
    for (const [name, html] of Object.entries(parts)) {
      const part = this.find(`[data-part=${name}]`);
      part.innerHTML = html;
      loadPlots(part);
    }
  }

  clear(state) {
    this.fill({ finding: "", downloads: "", details: "" });
    this.find("[data-part=details]").style.minHeight = "";
    this.show(state);
  }

  fail(field, text) {
    this.form.forgive();
    this.clear("error");
    const culprit = this.form.complain(field, text);
    // The preview is right above, and already shows the message.
    this.report(culprit?.closest(".preview") ? "Check the columns under “What was read”." : text, culprit);
  }

  report(text, culprit) {
    this.culprit = culprit;
    this.find(".problem").hidden = false;
    this.find(".problem").role = "alert";
    this.find(".problem span").textContent = text;
    this.find("[data-mend]").hidden = !culprit;
  }

  advance({ share, waiting }) {
    const bar = this.find("progress");
    bar.hidden = this.find("[data-cancel]").hidden = false;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
    const text = waiting ? "Waiting for its turn among the long runs…" : STATUS.working;
    if (this.find(".status").textContent !== text) this.find(".status").textContent = text;
  }

  async download(link) {
    const { revision } = this;
    link.ariaBusy = true;
    try {
      const file = await (await server.fetch(link.href)).blob();
      if (revision !== this.revision) return;
      const name = decodeURIComponent(link.pathname.split("/").pop());
      const address = URL.createObjectURL(file);
      Object.assign(document.createElement("a"), { href: address, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(address), 60_000);
    } catch (error) {
      if (revision === this.revision) this.report(error.message);
    } finally {
      link.ariaBusy = null;
    }
  }

  async copy(button) {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    // Only secure pages have a clipboard. Elsewhere the text is left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  }
}

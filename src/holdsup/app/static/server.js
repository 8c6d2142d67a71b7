// The server, as the pages see it: requests over Shiny's socket, and files over HTTP.

const banner = document.getElementById("offline");
const { uploadBytes, tooLarge } = document.body.dataset;

export const server = {
  // This visit's own address, or null while there is no connection.
  address: null,

  connect({ onWelcome, onAnswer, onLost }) {
    const explain = (isFull) => {
      banner.querySelector("[data-full]").hidden = !isFull;
      banner.querySelector("[data-lost]").hidden = isFull;
    };
    Shiny.addCustomMessageHandler("answer", onAnswer);
    Shiny.addCustomMessageHandler("full", (_) => explain(true));
    Shiny.addCustomMessageHandler("welcome", ({ address }) => {
      this.address = address;
      banner.hidden = true;
      explain(false);
      onWelcome();
    });
    jQuery(document).on("shiny:disconnected", () => {
      this.address = null;
      banner.hidden = false;
      onLost();
    });
    banner.querySelector("button").addEventListener("click", () => {
      if (!Shiny.shinyapp.isConnected()) Shiny.shinyapp.reconnect();
    });
  },

  request(request) {
    if (this.address) Shiny.setInputValue("request", { ...request, address: this.address }, { priority: "event" });
  },

  async fetch(address, options) {
    const response = await fetch(address, options).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    // A proxy has its own limit, and answers with a page.
    if (response.status === 413) throw new Error(tooLarge);
    if (!response.ok) throw new Error(await response.text());
    return response;
  },

  async put(path, file) {
    if (file.size > Number(uploadBytes)) throw new Error(tooLarge);
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} has changed or moved since you chose it. Choose it again.`);
    });
    const headers = { "X-File-Name": encodeURIComponent(file.name) };
    return this.fetch(`${this.address}/${path}`, { method: "PUT", body, headers });
  },

  remove(path) {
    return this.fetch(`${this.address}/${path}`, { method: "DELETE" });
  },
};

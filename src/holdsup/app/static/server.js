// The server, as the pages see it: requests over a WebSocket, and files over HTTP.

const banner = document.getElementById("offline");
const { uploadBytes, tooLarge } = document.body.dataset;
const TRY_AGAIN_LATER = 1013;
let socket;

export const server = {
  // This visit's own address, or null while there is no connection.
  address: null,

  connect({ onWelcome, onAnswer, onLost }) {
    const open = () => {
      const url = new URL("websocket/", location.href);
      url.protocol = url.protocol.replace("http", "ws");
      socket = new WebSocket(url);
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (!message.welcome) return onAnswer(message);
        this.address = message.welcome;
        banner.hidden = true;
        onWelcome();
      };
      socket.onclose = ({ code }) => {
        this.address = null;
        banner.querySelector("[data-full]").hidden = code !== TRY_AGAIN_LATER;
        banner.querySelector("[data-lost]").hidden = code === TRY_AGAIN_LATER;
        banner.hidden = false;
        onLost();
      };
    };
    banner.querySelector("button").addEventListener("click", () => {
      if (socket.readyState === WebSocket.CLOSED) open();
    });
    open();
  },

  request(request) {
    if (this.address) socket.send(JSON.stringify(request));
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

// The connection to the server. Each request is kept, and sent again, until it is acknowledged.

const SILENCE_MILLISECONDS = 3000; // the server speaks every second
const RETRY_MILLISECONDS = 500;
const MOST_CHARACTERS = 200_000; // of one request

export class Link {
  // "connecting", "up", "down", or "moved" once the server no longer takes this page's token.
  condition = "connecting";
  lost = 0; // requests that a server which has since been restarted never acknowledged
  #name = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #waiting = new Map(); // by number
  #number = 0;
  #heard = 0;
  #id;
  #socket;
  #timer;
  #listener;

  // The listener gets the parts of the state that changed, and is also called with none.
  start(listener) {
    this.#listener = listener;
    addEventListener("beforeunload", (event) => this.pending && event.preventDefault());
    this.#connect();
  }

  get pending() {
    return this.#waiting.size;
  }

  // `onReply` gets {}, {said} or {refused}, just before the listener gets the new state.
  send(request, onReply) {
    if (this.condition === "moved")
      return onReply({ refused: "Not done: the address has changed." });
    if (JSON.stringify(request).length > MOST_CHARACTERS) {
      return onReply({ refused: "That is too long, and was left out." });
    }
    this.#waiting.set(++this.#number, { request, onReply });
    if (this.condition === "up") this.#transmit(this.#number);
    this.#listener({});
  }

  // It gets no reply, and is lost if the connection is down.
  aside(request) {
    if (this.condition === "up") this.#socket.send(JSON.stringify({ aside: request }));
  }

  #transmit(number) {
    const request = [number, ...this.#waiting.get(number).request];
    this.#socket.send(JSON.stringify({ heard: this.#heard, request }));
  }

  #connect() {
    const address = new URL(`link${location.search}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    address.searchParams.set("page", this.#name);
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.#break();
    this.#expectWord();
  }

  #expectWord() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#break(), SILENCE_MILLISECONDS);
  }

  #receive({ link, done, replies, news }) {
    this.#expectWord();
    if (this.#id && this.#id !== link) this.#giveUp();
    this.#id = link;
    for (const [number, { onReply }] of this.#waiting) {
      if (number <= done && this.#waiting.delete(number)) onReply(replies[number] ?? {});
    }
    this.#heard = done;
    if (this.condition !== "up") for (const number of this.#waiting.keys()) this.#transmit(number);
    this.condition = "up";
    this.#listener(news);
  }

  // Another server knows nothing of the places in the text that these requests name.
  #giveUp() {
    const waiting = [...this.#waiting.values()];
    [this.lost, this.#number] = [waiting.length, 0];
    this.#waiting.clear();
    for (const { onReply } of waiting) onReply({ refused: "Not done: the server was restarted." });
  }

  // A socket is not told why it was refused, so a plain request goes first. That also keeps
  // Firefox from delaying each new socket for longer after every failure.
  async #break() {
    clearTimeout(this.#timer);
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.condition = "down";
    this.#listener({});
    let status;
    while (status !== 200 && status !== 403) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      const asking = { method: "HEAD", signal: AbortSignal.timeout(SILENCE_MILLISECONDS) };
      status = (await fetch(location.href, asking).catch(() => null))?.status;
    }
    if (status === 200) return this.#connect();
    this.condition = "moved";
    this.#giveUp();
    this.#listener({});
  }
}

/* The way to inspector.c, which runs in a worker so that a large save never stalls the page. */
/* global $, fill, fromBase64, trustedTypes */
/* exported ask, Refusal */

/* A failure that Keepsake reports, with its `status` and `reason`. */
class Refusal extends Error {
  constructor({ status, reason, message }) {
    super(message || status.replace("_", " "));
    Object.assign(this, { status, reason });
  }
}

/* A page from file:// can start a worker only from a blob, which inherits the page's policy. */
function startWorker() {
  const code = new Blob([fromBase64($("worker").textContent)], { type: "text/javascript" });
  const rules = { createScriptURL: () => URL.createObjectURL(code) };
  const policy = window.trustedTypes ? trustedTypes.createPolicy("worker", rules) : rules;
  const started = new Worker(policy.createScriptURL(""));
  started.onerror = () => fill($("trouble"), "The inspector cannot run in this browser.");
  started.postMessage({ wasmBinary: fromBase64($("wasm").textContent) });
  return started;
}

const worker = startWorker();
let unanswered = 0;

function countRequests(change) {
  unanswered += change;
  document.body.classList.toggle("busy", unanswered > 0);
}

/* Requests are served in order. `attachments` are blobs. */
async function ask(verb, request, ...attachments) {
  const { port1, port2 } = new MessageChannel();
  countRequests(1);
  worker.postMessage({ request: { do: verb, ...request }, attachments }, [port2]);
  const { data: reply } = await new Promise(resolve => { port1.onmessage = resolve; });
  port1.close();
  countRequests(-1);
  if (reply.status) throw new Refusal(reply);
  return reply;
}

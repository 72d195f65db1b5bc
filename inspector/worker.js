/* Runs inspector.c away from the page's thread, one request at a time. */
/* eslint-env worker */
/* global loadKeepsake */

let loading;

async function serve(request, attachments) {
  const text = new TextEncoder().encode(JSON.stringify(request));
  const keepsake = await loading;
  const bytes = new FileReaderSync().readAsArrayBuffer(new Blob([text, ...attachments]));
  const room = keepsake._inspector_room(bytes.byteLength);
  if (room) keepsake.HEAPU8.set(new Uint8Array(bytes), room);
  const answer = room && keepsake._inspector_ask(text.length);
  if (!answer) return { status: "no_memory", message: "" };

  const reply = JSON.parse(keepsake.UTF8ToString(answer));
  if ("output_size" in reply) {
    const start = keepsake._inspector_output();
    reply.output = new Blob([keepsake.HEAPU8.slice(start, start + reply.output_size)],
      { type: "application/octet-stream" });
  }
  return reply;
}

onmessage = ({ data: { wasmBinary, request, attachments }, ports: [port] }) => {
  if (wasmBinary) {
    loading = loadKeepsake({ wasmBinary });
    return;
  }
  serve(request, attachments)
    .catch(error => ({ status: "unavailable", message: error.message }))
    .then(reply => port.postMessage(reply));
};

/* What well.c needs of its page. The numbers are its `enum command`. */
"use strict";

const [DIG, EXPORT, IMPORT, START_AGAIN] = [0, 1, 2, 3];
const element = id => document.getElementById(id);
const waiting = [];
let wake = () => {};

function send(command, file) {
    waiting.push({command, file});
    wake();
}

element("dig").onclick = () => send(DIG);
element("export").onclick = () => send(EXPORT);
element("import").onclick = () => element("file").click();
element("start-again").onclick = () => send(START_AGAIN);
element("file").onchange = async ({target}) => {
    const [file] = target.files;
    target.value = "";
    if (file)
        send(IMPORT, new Uint8Array(await file.arrayBuffer()));
};

window.page = {
    chosenFile: undefined,

    async nextCommand() {
        while (!waiting.length)
            await new Promise(resolve => { wake = resolve; });
        const {command, file} = waiting.shift();
        this.chosenFile = file;
        return command;
    },

    showDepth(depth) {
        element("depth").textContent = depth;
    },

    showNews(news) {
        element("news").textContent = news;
    },

    offerFile(bytes) {
        const link = document.createElement("a");
        link.href = URL.createObjectURL(new Blob([bytes], {type: "application/json"}));
        link.download = "well.json";
        link.click();
        URL.revokeObjectURL(link.href);
    },
};

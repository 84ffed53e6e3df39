// Calls to the server. They wait while it is busy, and upload a file whenever it does not hold it.
// An error has the server's `code`, and is `passing` if the same call may yet succeed.

import { ask } from "./dialogs.js";

const MOST_WAITS = 240;
const uploads = new Map(); // of each file, as a promise
let asking = null;

async function call(route, { type, ...request }) {
  for (let waits = 0; ; waits++) {
    const token = sessionStorage.getItem("token");
    const headers = { ...(type && { "content-type": type }), ...(token && { authorization: `Bearer ${token}` }) };
    const reply = await fetch(`api/v1/${route}`, { ...request, headers }).catch(() => {
      throw Object.assign(new Error("The server does not answer. Is derender serve still running?"), { code: "unreachable", passing: true });
    });
    if (reply.ok) return reply;
    if (reply.status === 401 && (await askToken())) continue;
    if (reply.status === 429 && waits < MOST_WAITS) {
      await new Promise((resolve) => setTimeout(resolve, 300 + 700 * Math.random()));
      continue;
    }
    const trouble = await reply.json().catch(() => ({}));
    throw Object.assign(new Error(trouble.message ?? `The server failed (${reply.status}).`), { code: trouble.code, passing: reply.status !== 422 });
  }
}

async function askToken() {
  const fields = [{ name: "token", label: "Token", type: "password" }];
  const given = await (asking ??= ask({ title: "This server needs its token", fields }).finally(() => (asking = null)));
  if (given?.token) sessionStorage.setItem("token", given.token.trim());
  return Boolean(given?.token);
}

export const about = async () => (await call("about", {})).json();

/** The server's id of the file, and its pages. */
export function upload(file) {
  if (!uploads.has(file)) {
    const sent = call("files", { method: "POST", body: file.blob, type: "application/octet-stream" }).then((reply) => reply.json());
    uploads.set(file, sent);
    sent.catch(() => uploads.delete(file));
  }
  return uploads.get(file);
}

export function forget(file) {
  uploads.get(file)?.then((sent) => call(`files/${sent.file}`, { method: "DELETE", keepalive: true })).catch(() => {});
  uploads.delete(file);
}

addEventListener("pagehide", () => [...uploads.keys()].forEach(forget));

export async function post(route, file, body, signal) {
  const send = async (sent) => call(route, { method: "POST", body: JSON.stringify({ file: (await sent).file, ...body }), type: "application/json", signal });
  const sent = upload(file);
  return send(sent).catch((error) => {
    if (error.code !== "no_file") throw error;
    if (uploads.get(file) === sent) uploads.delete(file);
    return send(upload(file));
  });
}

export const json = async (...request) => (await post(...request)).json();

export const read = async (file, place, hints) => (await json("read", file, { name: file.name.slice(0, 255), ...place, hints })).figures;

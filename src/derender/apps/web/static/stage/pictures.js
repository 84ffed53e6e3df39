// Pictures from the server. Each is asked for once, and has its `url` and `frame`, or its `error`, when it has come.

import * as api from "../base/api.js";
import { POINTS_PER_INCH } from "../work/reading.js";
import { changed } from "../work/state.js";

const RETRY_MS = 3000;
const owners = new WeakMap();
const unused = new FinalizationRegistry(URL.revokeObjectURL);

function cached(owner, key, load) {
  const own = owners.get(owner) ?? owners.set(owner, new Map()).get(owner);
  if (!own.has(key)) {
    const picture = {};
    own.set(key, picture);
    load().then(
      (loaded) => {
        Object.assign(picture, loaded, { url: URL.createObjectURL(loaded.blob) });
        unused.register(picture, picture.url);
      },
      (error) => {
        picture.error = error.message;
        if (error.passing) setTimeout(() => (own.delete(key), changed()), RETRY_MS);
      },
    ).then(changed);
  }
  return own.get(key);
}

/** `view` is picture, redraw or difference. */
export function pictureOf(panel, view) {
  const { reading, frame } = panel.figure;
  const owner = view === "picture" && reading.pictured ? panel : panel.figure;
  return cached(owner, `${view} ${frame}`, async () => ({ frame, blob: await (await api.post("image", panel.file, { reading, view })).blob() }));
}

export function pictureOfSheet({ file, page, figure }) {
  return cached(file, `${page} ${figure}`, async () => {
    const reply = await api.post("page", file, { page, figure });
    const [dpi, blob] = [reply.headers.get("dpi"), await reply.blob()];
    const [bitmap, scale] = [await createImageBitmap(blob), dpi ? POINTS_PER_INCH / dpi : 1];
    const frame = [0, 0, bitmap.width * scale, bitmap.height * scale];
    bitmap.close();
    return { blob, frame, inPoints: Boolean(dpi) };
  });
}

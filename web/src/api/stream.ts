import { request } from "./client";
import type { Params } from "./query";

export interface StreamEvent {
  event: string;
  id: string;
  data: string;
}

/** Three of the server's heartbeats, and a little. */
const SILENCE_LIMIT_MS = 35_000;

/**
 * Passes on server-sent events until the stream ends, goes silent or is aborted.
 * It uses fetch because EventSource cannot send a token.
 */
export async function follow(
  query: Params,
  controller: AbortController,
  onOpen: () => void,
  onEvent: (event: StreamEvent) => void,
) {
  const { signal } = controller;
  let watchdog = 0;
  const expectMore = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => controller.abort(), SILENCE_LIMIT_MS);
  };
  try {
    expectMore();
    const { body } = await request("stream", query, { signal });
    if (!body) return;
    onOpen();
    const reader = body.getReader();
    const decoder = new TextDecoder();
    let rest = "";
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      expectMore();
      const blocks = (rest + decoder.decode(read.value, { stream: true })).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        if (signal.aborted) return;
        onEvent(parse(block));
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(watchdog);
  }
}

function parse(block: string): StreamEvent {
  const event = { event: "", id: "", data: "" };
  for (const line of block.split("\n")) {
    const name = line.slice(0, line.indexOf(":"));
    if (name === "event" || name === "id" || name === "data") {
      event[name] = line.slice(name.length + 1).trimStart();
    }
  }
  return event;
}

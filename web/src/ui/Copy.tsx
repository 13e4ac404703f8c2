import { useEffect, useState } from "preact/hooks";
import { apiUrl, token } from "../api/client";
import { encode, type Params } from "../api/query";
import { Icon } from "./Icon";

async function copy(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP has no clipboard API.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState("");
  useEffect(() => {
    const timer = outcome ? setTimeout(() => setOutcome(""), 2000) : 0;
    return () => clearTimeout(timer);
  }, [outcome]);
  const onClick = () =>
    copy(text).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not allowed"),
    );
  return (
    <button type="button" class="action" aria-label={`Copy ${label}`} onClick={onClick}>
      <Icon name={outcome === "Copied" ? "check" : "copy"} />
      <span aria-live="polite">{outcome || "Copy"}</span>
    </button>
  );
}

const quote = (word: string) =>
  /^[\w=:/.,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The command takes a bare comma in other values for a mistyped list. */
const asArgument = (pair: Params[number]) =>
  /^(pattern!?|label|q)$/.test(pair[0]) ? encode([pair]) : encode([pair]).replaceAll(",", "%2C");

interface CommandsProps {
  /** For `tidemark query`. */
  filters: Params;
  flags?: string[];
  /** For curl. */
  path: string;
  query?: Params;
}

/** The shell commands that give the same data. They name the token, and never hold it. */
export function Commands({ filters, flags = [], path, query }: CommandsProps) {
  const server = new URL(".", location.href).href.replace(/\/$/, "");
  const words = [
    ...["tidemark", "query", "--server", server],
    ...(token.value ? ["--token-file", "TOKEN_FILE"] : []),
    ...flags,
    ...filters.map(asArgument),
  ];
  const header = token.value ? '-H "Authorization: Bearer $(cat TOKEN_FILE)" ' : "";
  const commands = {
    "the tidemark command": words.map(quote).join(" "),
    "the curl command": `curl -s ${header}${quote(apiUrl(path, query))}`,
  };
  return (
    <div class="commands">
      {Object.entries(commands).map(([label, text]) => (
        <div class="command" key={label}>
          <code>{text}</code>
          <CopyButton text={text} label={label} />
        </div>
      ))}
    </div>
  );
}

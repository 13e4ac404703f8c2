/** A message pattern, with its masked parts set apart. */
export const Pattern = ({ text }: { text: string }) => (
  <>
    {text
      ? text.split("*").flatMap((part, index) => [index > 0 && <span class="mask">*</span>, part])
      : "(no message)"}
  </>
);

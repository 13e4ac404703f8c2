const HEIGHT = 100;
/** So that one occurrence beside thousands still shows. */
const LEAST_HEIGHT = 8;

/** Small bars that fill their box. Sparklines that share `peak` can be compared. */
export function Sparkline({ counts = [], peak }: { counts?: number[]; peak?: number }) {
  const top = peak ?? Math.max(...counts);
  const bars = counts.map((count, index) =>
    count
      ? `M${index + 0.1} ${HEIGHT}v${-Math.max((HEIGHT * count) / top, LEAST_HEIGHT).toFixed()}h.8V${HEIGHT}z`
      : "",
  );
  return (
    <svg
      class="sparkline"
      viewBox={`0 0 ${counts.length || 1} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={bars.join("")} />
    </svg>
  );
}

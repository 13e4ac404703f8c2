import { fromNow, fullTime, moment, seconds } from "../format";
import { tick } from "../state/clock";
import { useObservable } from "../state/observable";

export const Time = ({ at, brief }: { at: string; brief?: boolean }) => (
  <time dateTime={at} title={fullTime(seconds(at))}>
    {moment(seconds(at), !brief)}
  </time>
);

export function Ago({ at }: { at: string }) {
  useObservable(tick);
  return (
    <time dateTime={at} title={fullTime(seconds(at))}>
      {fromNow(seconds(at))}
    </time>
  );
}

// The ranking, with a small curve for each target.
import { useMemo } from "preact/hooks";
import { briefCheck } from "../../model/checks";
import { targetsCsv } from "../../model/csv";
import { headlineGain, sharedRange } from "../../model/estimate";
import { gainInterval, percent, signedPercent } from "../../model/format";
import { labels, type Namer } from "../../model/names";
import { SORTS, type Ranked, type Sort } from "../../model/ranking";
import type { Kind, Point, Target } from "../../model/report";
import { briefGain, KIND_NAMES } from "../../model/wording";
import { Bar, RowName, Search, Select } from "../controls";
import { saveCsv } from "../download";
import { RowList } from "../row_list";
import type { Viewing } from "../use_view";
import { toneOf, Verdict } from "./verdict";

const SORT_NAMES: Record<Sort, string> = {
  impact: "Impact",
  best: "Best case",
  contention: "Contention",
  samples: "Samples",
  name: "Name",
};

function SmallCurve({ target, range: [low, high] }: { target: Target; range: [number, number] }) {
  const y = (gain: number) => 28 - (26 * (Math.max(low, Math.min(high, gain)) - low)) / (high - low);
  // A few noisy steps say less than the slope does.
  const isBySlope = target.slowdown_slope != null && !target.check && target.levels_off_at == null;
  const best = { speedup: target.best_speedup ?? 1, gain: target.best_gain ?? 0 };
  const points = (isBySlope ? [{ speedup: 0, gain: 0 }, best] : target.curve).map(
    ({ speedup, gain }) => `${2 + speedup * 68},${y(gain)}`,
  );
  return (
    <svg class={`small-curve ${toneOf(target)}`} viewBox="0 0 72 30" aria-hidden="true">
      <line x1="2" x2="70" y1={y(0)} y2={y(0)} />
      <polyline points={points.join(" ")} />
    </svg>
  );
}

export function Gain({ target, scale }: { target: Target; scale: number }) {
  const gain = headlineGain(target);
  if (gain === undefined || target.verdict === "no-gain") {
    const bounds = !target.doubt && gainInterval(target.best_gain_low, target.best_gain_high);
    return (
      <span class="unproven">
        <Verdict target={target} /> <small>{target.check === "tied" ? briefCheck(target) : bounds}</small>
      </span>
    );
  }
  return (
    <Bar share={gain / scale} tone={toneOf(target)}>
      <b>{signedPercent(gain)}</b> {target.verdict === "contention" && <Verdict target={target} />}
      {target.check && <small>{briefCheck(target)}</small>}
    </Bar>
  );
}

/** What fills a bar. Shares of samples and gains use the same one, so that they can be compared by eye. */
export function barScale(targets: Target[]): number {
  const size = (target: Target) => Math.max(target.sample_share ?? 0, Math.abs(headlineGain(target) ?? 0));
  const largest = targets.reduce((most, target) => Math.max(most, size(target)), 0.01);
  return Math.min(1, largest);
}

interface Props {
  point: Point;
  kind: Kind;
  rows: Ranked[];
  sort: Sort;
  selected: Target | undefined;
  short: Namer;
  viewing: Viewing;
  select: (location: string) => void;
}

export function TargetTable({ point, kind, rows, sort, selected, short, viewing, select }: Props) {
  const scale = useMemo(() => barScale(point.targets), [point]);
  const range = useMemo(() => sharedRange(point.targets), [point]);

  return (
    <section class="card ranking" aria-label="Ranking">
      <div class="toolbar">
        <Search value={viewing.view.search ?? ""} onChange={(search) => viewing.change({ search })} />
        <Select
          label="Sort"
          value={sort}
          options={SORTS.map((each) => [each, SORT_NAMES[each]])}
          onChange={(value) => viewing.change({ sort: value, target: undefined, speedup: undefined })}
        />
        <button onClick={() => saveCsv(`causal-${point.name}`, targetsCsv(point, rows))}>Save CSV</button>
      </div>
      <RowList
        rows={rows}
        selected={rows.find((row) => row.target === selected)}
        id={(row) => row.target.location}
        headings={
          <>
            <th class="rank">#</th>
            <th>{KIND_NAMES[kind]}</th>
            <th class="curve wide">Curve</th>
            <th class="gain">Gain at best</th>
            <th class="share">Samples</th>
          </>
        }
        cells={({ rank, target }) => (
          <>
            <td class="rank">{rank}</td>
            <td>
              <RowName
                {...labels(target, short)}
                location={target.location}
                selected={target === selected}
                onSelect={() => select(target.location)}
              />
            </td>
            <td class="wide">
              <SmallCurve target={target} range={range} />
            </td>
            <td>
              <Gain target={target} scale={scale} />
              {point.before && (
                <small class="was">
                  {target.before ? `was ${briefGain(target.before, "not known")}` : "no earlier result"}
                </small>
              )}
            </td>
            <td>
              <Bar share={(target.sample_share ?? 0) / scale} tone="tone-samples">
                {percent(target.sample_share ?? 0)}
              </Bar>
            </td>
          </>
        )}
      />
    </section>
  );
}

import { guidFrom } from './ids.ts';

export type Point = [x: number, y: number];

export interface Brush {
  kind: 'pen' | 'highlighter';
  /** `#RRGGBB` */
  color: string;
}

export interface Stroke {
  brush: Brush;
  /** In page pixels. */
  points: Point[];
}

const HIMETRIC_PER_PIXEL = 2540 / 96;

const TIPS = {
  pen: { width: 50, height: 50, transparency: 0, tip: 'ellipse', rasterOp: 'noOperation' },
  highlighter: { width: 56, height: 560, transparency: 0.4960938, tip: 'rectangle', rasterOp: 'maskPen' },
};

const CONTEXT = `
    <inkml:context xml:id="ctxCoordinatesOnly">
      <inkml:inkSource xml:id="inkSrcCoordinatesOnly">
        <inkml:traceFormat>
          <inkml:channel name="X" type="integer" max="32767" units="himetric" />
          <inkml:channel name="Y" type="integer" max="32767" units="himetric" />
        </inkml:traceFormat>
        <inkml:channelProperties>
          <inkml:channelProperty channel="X" name="resolution" value="1" units="1/himetric" />
          <inkml:channelProperty channel="Y" name="resolution" value="1" units="1/himetric" />
        </inkml:channelProperties>
      </inkml:inkSource>
    </inkml:context>`;

const brushId = ({ kind, color }: Brush): string => `{${guidFrom(kind + color)}}{1}`;

function brushElement(brush: Brush): string {
  const { kind, color } = brush;
  const all = { ...TIPS[kind], color, ignorePressure: false, antiAliased: true, fitToCurve: true };
  const properties = Object.entries(all).map(([name, value]) => {
    const units = name === 'width' || name === 'height' ? ' units="himetric"' : '';
    return `\n      <inkml:brushProperty name="${name}" value="${value}"${units} />`;
  });
  return `\n    <inkml:brush xml:id="${brushId(brush)}">${properties.join('')}\n    </inkml:brush>`;
}

/** InkML in Graph's dialect. Without strokes it is the empty ink part of a typed page. */
export function inkDocument(strokes: Stroke[]): string {
  const guid = guidFrom('traces');
  const brushes = new Map(strokes.map(({ brush }) => [brush.kind + brush.color, brush]));
  const definitions = [...brushes.values()].map(brushElement).join('');
  const traces = strokes.map(({ brush, points }, index) => {
    const values = points.map((point) =>
      point.map((value) => Math.round(value * HIMETRIC_PER_PIXEL)).join(' '),
    );
    const references = `contextRef="#ctxCoordinatesOnly" brushRef="#${brushId(brush)}"`;
    return `\n    <inkml:trace xml:id="{${guid}}{${index + 2}}" ${references}>${values.join(', ')}</inkml:trace>`;
  });
  const group = (name: string, content: string) =>
    strokes.length === 0 ? `<inkml:${name} />` : `<inkml:${name}>${content}\n  </inkml:${name}>`;
  return `<?xml version="1.0" encoding="utf-8"?>
<inkml:ink xmlns:emma="http://www.w3.org/2003/04/emma" xmlns:msink="http://schemas.microsoft.com/ink/2010/main" xmlns:inkml="http://www.w3.org/2003/InkML">
  ${group('definitions', CONTEXT + definitions)}
  ${group('traceGroup', traces.join(''))}
</inkml:ink>`;
}

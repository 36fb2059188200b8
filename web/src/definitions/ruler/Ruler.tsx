import { type KeyboardEvent, type MouseEvent, useRef, useState } from 'react';
import { type Cell, maxPositions } from './cells';
import classes from './Ruler.module.css';
import { rangeOf, type Span, withEnd } from './spans';

const steps: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Props {
  lines: Cell[][];
  lineWidth: number;
  spans: Span[];
  onAdd: (at: number) => void;
  onMove: (index: number, end: number) => void;
  onRemove: (index: number) => void;
}

function at(positions: number): string {
  return `calc(${positions} * var(--position))`;
}

/** Lines of a file under a scale, with a handle at the end of each field. */
export function Ruler({ lines, lineWidth, spans, onAdd, onMove, onRemove }: Props) {
  const sheet = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number | null>(null);
  const [drag, setDrag] = useState<{ index: number; end: number } | null>(null);
  const width = Math.min(Math.max(lineWidth, ...spans.map(({ end }) => end)) + 10, maxPositions);
  const dragged = drag && spans[drag.index];
  const shown = (dragged ? withEnd(spans, dragged, drag.end) : spans).filter(
    ({ start, end }) => end > start && end <= width,
  );

  const positionOf = ({ clientX }: MouseEvent) => {
    const box = sheet.current?.getBoundingClientRect();
    return box ? Math.round(((clientX - box.left) / box.width) * width) : 0;
  };

  const handle = ({ index, name, end }: Span) => {
    const span = spans[index];
    if (!span) return null;
    const [least, most] = rangeOf(spans, span, width);
    const within = (position: number) => Math.min(Math.max(position, least), most);
    const moveTo = (position: number) => {
      if (position !== span.end) onMove(index, position);
    };
    const press = (event: KeyboardEvent) => {
      const step = steps[event.key];
      if (step) moveTo(within(end + step));
      else if (event.key === 'Delete' || event.key === 'Backspace') onRemove(index);
      else if (event.key === 'Enter') onAdd(Math.ceil((span.start + end) / 2));
      else return;
      event.preventDefault();
    };
    return (
      <div
        key={index}
        role="slider"
        tabIndex={0}
        aria-label={`End of ${name}`}
        aria-valuemin={least}
        aria-valuemax={most}
        aria-valuenow={end}
        aria-keyshortcuts="Enter Delete"
        title="Enter cuts the field in two"
        className={classes.handle}
        style={{ left: at(end) }}
        onKeyDown={press}
        onDoubleClick={() => onRemove(index)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag({ index, end });
        }}
        onPointerMove={(event) => {
          if (drag) setDrag({ index, end: within(positionOf(event)) });
        }}
        onPointerUp={() => moveTo(end)}
        onLostPointerCapture={() => setDrag(null)}
      >
        <span>{end}</span>
      </div>
    );
  };

  return (
    <div className={classes.scroller} tabIndex={0} role="group" aria-label="Lines of the sample">
      <div ref={sheet} className={classes.sheet} style={{ width: at(width) }}>
        {shown.map(({ index, name, start, end }) => (
          <div
            key={index}
            className={classes.span}
            style={{ left: at(start), width: at(end - start) }}
            data-shade={index % 2}
          >
            <span>{name}</span>
          </div>
        ))}
        <div
          className={classes.lines}
          data-testid="ruler"
          onClick={(event) => onAdd(positionOf(event))}
          onPointerMove={(event) => setHovered(positionOf(event))}
          onPointerLeave={() => setHovered(null)}
        >
          <div className={classes.scale} />
          {lines.map((cells, line) => (
            <div key={line} className={classes.line}>
              {cells.map((cell, index) => (
                <span key={index} style={{ width: at(cell.width) }}>
                  {cell.text}
                </span>
              ))}
            </div>
          ))}
        </div>
        {hovered !== null && (
          <div className={classes.ghost} style={{ left: at(hovered) }}>
            <span>{hovered}</span>
          </div>
        )}
        <div>{shown.map(handle)}</div>
      </div>
    </div>
  );
}

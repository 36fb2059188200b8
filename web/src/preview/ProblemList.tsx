import { IconAlertCircleFilled, IconAlertTriangleFilled, IconInfoCircle } from '@tabler/icons-react';
import type { Problem } from '../api/types';
import classes from './preview.module.css';

const icons = { error: IconAlertCircleFilled, warning: IconAlertTriangleFilled, info: IconInfoCircle };

export function ProblemList({ problems, notes }: { problems: Problem[]; notes: string[] }) {
  if (problems.length + notes.length === 0) return null;
  return (
    <ul className={classes.problems} aria-label="Problems" tabIndex={0}>
      {problems.map(({ line, field, message, severity }, index) => {
        const Icon = icons[severity];
        return (
          <li key={index} data-severity={severity}>
            <Icon size={16} role="img" aria-label={severity} />
            <span className="message">
              <b>
                {line > 0 ? `Line ${line}` : 'The file'}
                {field && `, ${field}`}:
              </b>{' '}
              {message}
            </span>
          </li>
        );
      })}
      {notes.map((note) => (
        <li key={note} data-severity="info">
          <IconInfoCircle size={16} role="img" aria-label="note" />
          <span className="message">{note}</span>
        </li>
      ))}
    </ul>
  );
}

import type { ReactNode } from 'react';

/** A form that Enter submits, once the browser finds its inputs valid. */
export function Form({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        // React lets the event of a dialog's form rise to the form behind it.
        event.stopPropagation();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

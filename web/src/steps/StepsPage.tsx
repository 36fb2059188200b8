import { PageHeader } from '../components/PageHeader';
import { StepList } from './StepList';

export function StepsPage() {
  return (
    <>
      <PageHeader
        title="Steps"
        description="Validations, filters and transformations that feeds apply to a definition's rows."
      />
      <StepList />
    </>
  );
}

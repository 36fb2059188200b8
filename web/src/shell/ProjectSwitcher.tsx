import { Menu } from '@mantine/core';
import { IconCheck, IconSelector } from '@tabler/icons-react';
import { useProjects } from '../session/project';
import classes from './Sidebar.module.css';

export function ProjectSwitcher() {
  const { projects, current, choose } = useProjects();
  if (!current) return null;
  return (
    <Menu position="bottom-start" width={260}>
      <Menu.Target>
        <button type="button" className={classes.framed}>
          <span className={classes.lines}>
            <small>Project</small> <strong>{current.name}</strong>
          </span>
          <IconSelector size={16} />
        </button>
      </Menu.Target>
      <Menu.Dropdown mah="70vh" style={{ overflowY: 'auto' }}>
        {projects.map(({ id, name }) => (
          <Menu.Item
            key={id}
            rightSection={id === current.id && <IconCheck size={16} />}
            onClick={() => choose(id)}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

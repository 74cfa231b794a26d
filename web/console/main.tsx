import '../shared/look.css';
import './frame.css';
import './views.css';
import { type JSX, render } from 'preact';
import { Frame } from './frame';
import { session } from './kit/api';
import { useStore } from './kit/store';
import { Login } from './views/login';

function Console(): JSX.Element {
  const current = useStore(session);
  return current && current !== 'ended' ? <Frame operator={current.name} /> : <Login hasEnded={current === 'ended'} />;
}

render(<Console />, document.body);

import secrets

import sqlalchemy as sql

from orienteer.store.records import Job, Question, new_id


def copy_waiting_job(service, job, count):
    """Fill an embedded service with copies of a waiting job, far more quickly than running each would."""
    engine = sql.create_engine(f"sqlite:///{service.data_dir / 'records.db'}", connect_args={"timeout": 60})
    with engine.begin() as db:
        row = db.execute(sql.select(Job.__table__).filter_by(id=job)).mappings().one()
        question = db.execute(sql.select(Question.__table__).filter_by(job_id=job)).mappings().one()
        ids = [new_id("job") for _ in range(count)]
        db.execute(sql.insert(Job.__table__), [{**row, "id": each} for each in ids])
        copies = [
            {**question, "id": new_id("question"), "job_id": each, "token": f"ask_{secrets.token_hex(24)}"}
            for each in ids
        ]
        db.execute(sql.insert(Question.__table__), copies)
    engine.dispose()
    return ids

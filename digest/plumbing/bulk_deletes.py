"""Deleting rows with one statement for each table. Django's `delete` loads them, and deletes a hundred at a time."""

from typing import Any

from django.db import models
from django.db.models.deletion import get_candidate_relations_to_delete


def delete_with_dependents(rows: models.QuerySet[Any]) -> None:
    """Delete the rows and all that depends on them. Call it inside a transaction.

    Dependents go first, so `rows` must not be chosen by them.
    """
    relation: Any
    for relation in get_candidate_relations_to_delete(rows.model._meta):
        name = relation.field.name
        dependents = relation.related_model._base_manager.filter(**{f"{name}__in": rows})
        if relation.on_delete is models.CASCADE:
            delete_with_dependents(dependents)
        elif relation.on_delete is models.SET_NULL:
            dependents.update(**{name: None})
    rows._raw_delete(rows.db)
